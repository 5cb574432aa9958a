"""The result store: one SQLite file, with each run committed as it ends.

A run is keyed by the contender's fingerprint, the instance's content and the seed, and is never
deleted. An experiment points at its current contenders and instances, and so at its runs: those
of an earlier version of a solver, or of a problem, drop out of the report.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from filelock import FileLock, Timeout

from botbench.core.errors import Failure, InputError
from botbench.experiments.results.migrations import FORMAT, migrate
from botbench.experiments.results.records import Contender, Experiment, Instance, Record, digest
from botbench.formats.files import AnyPath

FILE_NAME = "results.sqlite"
APPLICATION_ID = int.from_bytes(b"BotB")

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE experiments (id TEXT PRIMARY KEY, details TEXT);
CREATE TABLE commands (experiment TEXT, line TEXT, PRIMARY KEY (experiment, line));
CREATE TABLE contenders (
    experiment TEXT, name TEXT, fingerprint TEXT, details TEXT, unfinished_command TEXT,
    PRIMARY KEY (experiment, name));
CREATE TABLE instances (
    experiment TEXT, size INTEGER, seed INTEGER, digest TEXT, name TEXT, recipe TEXT,
    PRIMARY KEY (experiment, name, seed));
CREATE INDEX recipes ON instances (recipe, name, seed);
CREATE TABLE machines (id TEXT PRIMARY KEY, details TEXT);
CREATE TABLE runs (
    fingerprint TEXT, instance TEXT, seed INTEGER, machine TEXT,
    ended TEXT DEFAULT CURRENT_TIMESTAMP, record TEXT, plan TEXT,
    PRIMARY KEY (fingerprint, instance, seed));
CREATE VIEW current_runs AS
    SELECT contenders.experiment, contenders.name, size, runs.seed, machine, ended, record,
        instances.name AS instance, digest, plan
    FROM contenders
    CROSS JOIN instances ON instances.experiment = contenders.experiment
    CROSS JOIN runs ON runs.fingerprint = contenders.fingerprint
        AND runs.instance = instances.digest AND runs.seed = instances.seed;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class StoredRun(NamedTuple):
    contender: str
    instance: Instance
    machine: str
    record: Record
    """Without the plan."""


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def begin(self, experiment: Experiment, contenders: Iterable[Contender], command: str) -> None:
        with self._db:
            self._put("experiments", experiment.id, _json(experiment))
            self._put("commands", experiment.id, command)
            for each in contenders:
                row = each.name, each.fingerprint, _json(each), command
                self._put("contenders", experiment.id, *row)

    def finish(self, command: str) -> None:
        with self._db:
            self._db.execute(
                "UPDATE contenders SET unfinished_command = NULL WHERE unfinished_command = ?",
                (command,),
            )

    def last_entry(self, experiment: Experiment, name: str) -> tuple[str, str | None]:
        """The contender's fingerprint, and the command that entered it if that did not finish."""
        query = "SELECT fingerprint, unfinished_command FROM contenders"
        rows = self._db.execute(f"{query} WHERE experiment = ? AND name = ?", (experiment.id, name))
        return rows.fetchone() or ("", None)

    def add_instances(self, experiment: Experiment, made: Iterable[tuple[Instance, str]]) -> None:
        """Each with its recipe."""
        with self._db:
            for each, recipe in made:
                row = each.size, each.seed, each.digest, each.name, recipe
                self._put("instances", experiment.id, *row)

    def drop_instance(self, experiment: Experiment, instance: Instance) -> None:
        with self._db:
            self._db.execute(
                "DELETE FROM instances WHERE experiment = ? AND name = ? AND seed = ?",
                (experiment.id, instance.name, instance.seed),
            )

    def add_run(
        self, contender: Contender, instance: Instance, record: Record, machine: dict[str, Any]
    ) -> None:
        """The plan has a column of its own, since it is long and the report does not read it."""
        rest = dict(record)
        plan = rest.pop("plan", None)
        texts = json.dumps(rest), None if plan is None else json.dumps(plan, separators=(",", ":"))
        machine_id = digest(machine)[:8]
        with self._db:
            self._db.execute(
                "INSERT OR IGNORE INTO machines VALUES (?, ?)", (machine_id, json.dumps(machine))
            )
            self._db.execute(
                "REPLACE INTO runs (fingerprint, instance, seed, machine, record, plan) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                (*_key(contender, instance), machine_id, *texts),
            )

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Read one state of the store, whatever another command adds meanwhile."""
        with self._db:
            self._db.execute("BEGIN")
            yield

    def instance(self, recipe: str, name: str, seed: int) -> Instance | None:
        """What this recipe gave before, so that a finished size needs no level."""
        return next(
            self._instances("recipe = ? AND name = ? AND seed = ?", recipe, name, seed), None
        )

    def instances(self, experiment: Experiment) -> list[Instance]:
        return list(self._instances("experiment = ?", experiment.id))

    def run(self, contender: Contender, instance: Instance) -> Record | None:
        query = "SELECT record, plan FROM runs WHERE fingerprint = ? AND instance = ? AND seed = ?"
        record, plan = self._db.execute(query, _key(contender, instance)).fetchone() or (None, None)
        return record and json.loads(record) | ({"plan": json.loads(plan)} if plan else {})

    def experiments(self) -> list[Experiment]:
        """The one that ran last comes first."""
        query = "SELECT details FROM experiments ORDER BY rowid DESC"
        return [Experiment(**row) for row in self._read(query)]

    def commands(self, experiment: Experiment) -> list[str]:
        query = "SELECT line FROM commands WHERE experiment = ? ORDER BY rowid"
        return [line for (line,) in self._db.execute(query, (experiment.id,))]

    def contenders(self, experiment: Experiment) -> list[Contender]:
        query = "SELECT details FROM contenders WHERE experiment = ? ORDER BY rowid"
        return [Contender(**row) for row in self._read(query, experiment.id)]

    def current_runs(self, experiment: Experiment) -> list[StoredRun]:
        instances = {(each.name, each.seed): each for each in self.instances(experiment)}
        query = (
            "SELECT name, size, seed, instance, machine, record FROM current_runs "
            "WHERE experiment = ?"
        )
        rows = sorted(self._db.execute(query, (experiment.id,)))  # SQLite would copy the records.
        return [
            StoredRun(name, instances[instance, seed], machine, _record(record))
            for name, _, seed, instance, machine, record in rows
        ]

    def machines(self) -> dict[str, dict[str, Any]]:
        rows = self._db.execute("SELECT id, details FROM machines")
        return {machine: json.loads(details) for machine, details in rows}

    def _instances(self, condition: str, *values: Any) -> Iterator[Instance]:
        query = f"SELECT size, seed, digest, name FROM instances WHERE {condition}"
        return starmap(Instance, self._db.execute(query, values).fetchall())

    def _put(self, table: str, *row: Any) -> None:
        self._db.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def _read(self, query: str, *values: Any) -> list[Any]:
        return [json.loads(text) for (text,) in self._db.execute(query, values)]


def _record(text: str) -> Any:
    """msgspec is three times as fast, but refuses half a surrogate pair in a solver's message."""
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return json.loads(text)


def _json(part: Experiment | Contender) -> str:
    return json.dumps(asdict(part))


def _key(contender: Contender, instance: Instance) -> tuple[str, str, int]:
    return contender.fingerprint, instance.digest, instance.seed


@contextmanager
def open_store(folder: AnyPath | None, read_only: bool = False) -> Iterator[Store]:
    """Open the store in a folder, or one in memory. With `read_only` the folder stays as it is."""
    path = None if folder is None else Path(folder, FILE_NAME).absolute()
    try:
        with closing(sqlite3.connect(":memory:" if read_only else path or ":memory:", 60)) as db:
            if read_only and path:
                _copy(path, db)
            _prepare(db, path)
            yield Store(db)
    except sqlite3.OperationalError as error:
        raise Failure(f"{path}: {error}") from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: damaged, or not a result store ({error})") from None


def _copy(path: Path, target: sqlite3.Connection) -> None:
    """Reading would create a write-ahead log, so where there is none SQLite must not look."""
    access = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.as_uri()}?{access}", uri=True, timeout=60)) as source:
        source.backup(target)


def _prepare(connection: sqlite3.Connection, path: Path | None) -> None:
    owner, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and (owner != APPLICATION_ID or version < 1):
        raise InputError(f"{path}: not a botbench result store")
    if version > FORMAT:
        raise InputError(f"{path}: format {version} is newer than {FORMAT}; upgrade botbench")
    # With a write-ahead log, a commit survives a kill without waiting for the disk.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    if tables:
        migrate(connection, version)
    else:
        connection.executescript(SCHEMA)


@contextmanager
def taking_turns(folder: AnyPath, tell: Callable[[str], None]) -> Iterator[None]:
    """Make the folder, and wait until no other experiment runs in it."""
    lock = FileLock(Path(folder, ".lock"))
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        tell(f"waiting for the other command that is running in {folder}")
        lock.acquire()
    except OSError as error:
        raise InputError(f"{folder}: cannot keep results there: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
