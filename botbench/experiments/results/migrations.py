"""From each format of the result store to the next. A step is frozen once it is released."""

import sqlite3

_FROM_FORMAT_1 = """
DROP VIEW current_runs;
ALTER TABLE contenders ADD COLUMN unfinished_command TEXT;
ALTER TABLE runs ADD COLUMN plan TEXT;
ALTER TABLE instances RENAME TO unnamed_instances;
CREATE TABLE instances (
    experiment TEXT, size INTEGER, seed INTEGER, digest TEXT, name TEXT, recipe TEXT,
    PRIMARY KEY (experiment, name, seed));
INSERT INTO instances
    SELECT experiment, size, seed, digest,
        json_extract(details, '$.levels') || '-' || size || '-' || seed, recipe
    FROM unnamed_instances JOIN experiments ON id = experiment;
DROP TABLE unnamed_instances;
CREATE INDEX recipes ON instances (recipe, name, seed);
CREATE VIEW current_runs AS
    SELECT contenders.experiment, contenders.name, size, runs.seed, machine, ended, record,
        instances.name AS instance, digest, plan
    FROM contenders
    CROSS JOIN instances ON instances.experiment = contenders.experiment
    CROSS JOIN runs ON runs.fingerprint = contenders.fingerprint
        AND runs.instance = instances.digest AND runs.seed = instances.seed;
UPDATE experiments SET details = json_set(details, '$.size_name',
    CASE WHEN json_extract(details, '$.levels') LIKE 'water%' THEN 'detours' ELSE 'medkits' END)
    WHERE json_extract(details, '$.kind') = 'compare';
UPDATE contenders SET details = json_set(details, '$.tuned', json('true'))
    WHERE substr(name, 1, instr(name || '[', '[') - 1) IN
        ('pyperplan', 'fast-downward', 'fast-downward-opt', 'symk', 'cp-sat', 'ortools-routing');
"""

_STEPS = (_FROM_FORMAT_1,)
FORMAT = len(_STEPS) + 1


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Each step is one transaction, so a store that is cut off here stays whole."""
    for reached, step in enumerate(_STEPS[version - 1 :], version + 1):
        connection.executescript(
            f"BEGIN IMMEDIATE; {step} PRAGMA user_version = {reached}; COMMIT;"
        )
