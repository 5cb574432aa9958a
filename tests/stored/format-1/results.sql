PRAGMA user_version = 1;
PRAGMA application_id = 1114600514;
BEGIN TRANSACTION;
CREATE TABLE commands (experiment TEXT, line TEXT, PRIMARY KEY (experiment, line));
INSERT INTO "commands" VALUES('a30436bb','botbench compare water --solver labels --sizes 1 --seeds 2 --budget 2.0 --graph contracted --memory 4096');
INSERT INTO "commands" VALUES('24751250','botbench tournament maze --bot nearest --seeds 2 --seconds 5.0 --solver auto --memory 4096');
CREATE TABLE contenders (
    experiment TEXT, name TEXT, fingerprint TEXT, details TEXT, PRIMARY KEY (experiment, name));
INSERT INTO "contenders" VALUES('a30436bb','labels','873fe6b9679fc3631fd06cb63aa86f2c','{"name": "labels", "fingerprint": "873fe6b9679fc3631fd06cb63aa86f2c", "seeds": 2, "version": "2", "proves_optimality": true, "specialised": true}');
INSERT INTO "contenders" VALUES('24751250','nearest','f83d9278974c005e0b131b3c3ab7d60e','{"name": "nearest", "fingerprint": "f83d9278974c005e0b131b3c3ab7d60e", "seeds": 1, "version": "", "proves_optimality": false, "specialised": false}');
CREATE TABLE experiments (id TEXT PRIMARY KEY, details TEXT);
INSERT INTO "experiments" VALUES('a30436bb','{"kind": "compare", "levels": "water", "conditions": {"budget": 2.0, "encoding": null, "memory_mb": 4096, "graph": "contracted", "settings": {}}}');
INSERT INTO "experiments" VALUES('24751250','{"kind": "tournament", "levels": "maze", "conditions": {"seconds": 5.0, "memory_mb": 4096, "solver": "auto", "settings": {}}}');
CREATE TABLE instances (
    experiment TEXT, size INTEGER, seed INTEGER, recipe TEXT, digest TEXT,
    PRIMARY KEY (experiment, size, seed));
INSERT INTO "instances" VALUES('a30436bb',1,0,'94da496c40e60f477e75605280cede42','65acd97d89a253dfb148f023b02b3613');
INSERT INTO "instances" VALUES('a30436bb',1,1,'94da496c40e60f477e75605280cede42','8a278b47a775bc30ee501efdd71e0543');
INSERT INTO "instances" VALUES('24751250',0,0,'0c3ec80c684dcbd2aad9663cb206abe9','ab0200278632c922befa7f0f4b841aa7');
INSERT INTO "instances" VALUES('24751250',0,1,'0c3ec80c684dcbd2aad9663cb206abe9','d0e48ea6ca2701aa0c8c71e3d7c4fa28');
CREATE TABLE machines (id TEXT PRIMARY KEY, details TEXT);
INSERT INTO "machines" VALUES('9076dd97','{"host": "example", "processor": "AMD EPYC", "cores": 2, "memory_gb": 24, "system": "Linux", "python": "3.11.7", "packages": {"botbench": "0.1.0", "numpy": "2.4.6", "numba": "0.68.1", "scipy": "1.17.1", "highspy": "1.16.1", "ortools": "9.15.6755", "pyperplan": "2.1", "python-tsp": "0.5.0", "fast-tsp": "0.2.2", "unified-planning": "1.3.0", "up-fast-downward": "1.0.0", "up-enhsp": "0.1.1", "up-symk": "1.7.0"}}');
CREATE TABLE runs (
    fingerprint TEXT, instance TEXT, seed INTEGER, machine TEXT,
    ended TEXT DEFAULT CURRENT_TIMESTAMP, record TEXT, PRIMARY KEY (fingerprint, instance, seed));
INSERT INTO "runs" VALUES('873fe6b9679fc3631fd06cb63aa86f2c','65acd97d89a253dfb148f023b02b3613',0,'9076dd97','2027-01-02 12:21:16','{"status": "optimal", "cost": 8456, "bound": 8456, "detours": 1, "seconds": 0.000781126000219956, "stats": {"encode_seconds": 0.00020277200019336306, "search_seconds": 0.0003916650002793176, "expansions": 16, "rounds": 1}, "message": "", "prepare_seconds": 0.0011421650006013806, "output": ""}');
INSERT INTO "runs" VALUES('873fe6b9679fc3631fd06cb63aa86f2c','8a278b47a775bc30ee501efdd71e0543',1,'9076dd97','2027-01-02 12:21:16','{"status": "optimal", "cost": 7752, "bound": 7752, "detours": 1, "seconds": 0.0008889569999155356, "stats": {"encode_seconds": 0.0001933880002980004, "search_seconds": 0.00047088300016184803, "expansions": 16, "rounds": 1}, "message": "", "prepare_seconds": 0.0012693839998974, "output": ""}');
INSERT INTO "runs" VALUES('f83d9278974c005e0b131b3c3ab7d60e','ab0200278632c922befa7f0f4b841aa7',0,'9076dd97','2027-01-02 12:21:18','{"seconds": 5.0, "survived": 5.0, "deaths": 0, "distance": 2160.0, "captures": null, "islands": null, "reachable_islands": null, "status": "finished", "message": "", "thinking_seconds": 0.0007279270021172124, "slowest_decision": 0.0005684379993908806, "late_decisions": 0}');
INSERT INTO "runs" VALUES('f83d9278974c005e0b131b3c3ab7d60e','d0e48ea6ca2701aa0c8c71e3d7c4fa28',1,'9076dd97','2027-01-02 12:21:18','{"seconds": 5.0, "survived": 5.0, "deaths": 0, "distance": 2160.0, "captures": null, "islands": null, "reachable_islands": null, "status": "finished", "message": "", "thinking_seconds": 0.0004355119990577805, "slowest_decision": 0.0002858460002244101, "late_decisions": 0}');
CREATE INDEX recipes ON instances (recipe, size, seed);
CREATE VIEW current_runs AS
    SELECT contenders.experiment, name, size, runs.seed, machine, ended, record
    FROM contenders
    CROSS JOIN instances ON instances.experiment = contenders.experiment
    CROSS JOIN runs ON runs.fingerprint = contenders.fingerprint
        AND runs.instance = instances.digest AND runs.seed = instances.seed;
COMMIT;
