"""The result store: one SQLite file, with each run committed as it ends.

A run is keyed by the contender's fingerprint, the instance's content and the seed, and is never
deleted. An experiment points at its current contenders and instances, and so at its runs: those
of an edited plug-in drop out of the report, and return if the edit is undone.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from botbench.core.errors import Failure, InputError
from botbench.experiments.results.records import Contender, Experiment, Instance, Record, digest
from botbench.formats.files import AnyPath

FILE_NAME = "results.sqlite"
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"BotB")

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS experiments (id TEXT PRIMARY KEY, details TEXT);
CREATE TABLE IF NOT EXISTS commands (experiment TEXT, line TEXT, PRIMARY KEY (experiment, line));
CREATE TABLE IF NOT EXISTS contenders (
    experiment TEXT, name TEXT, fingerprint TEXT, details TEXT, PRIMARY KEY (experiment, name));
CREATE TABLE IF NOT EXISTS instances (
    experiment TEXT, size INTEGER, seed INTEGER, recipe TEXT, digest TEXT,
    PRIMARY KEY (experiment, size, seed));
CREATE INDEX IF NOT EXISTS recipes ON instances (recipe, size, seed);
CREATE TABLE IF NOT EXISTS machines (id TEXT PRIMARY KEY, details TEXT);
CREATE TABLE IF NOT EXISTS runs (
    fingerprint TEXT, instance TEXT, seed INTEGER, machine TEXT,
    ended TEXT DEFAULT CURRENT_TIMESTAMP, record TEXT, PRIMARY KEY (fingerprint, instance, seed));
CREATE VIEW IF NOT EXISTS current_runs AS
    SELECT contenders.experiment, name, size, runs.seed, machine, ended, record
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
    size: int
    seed: int
    machine: str
    record: Record


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def begin(self, experiment: Experiment, contenders: Iterable[Contender], command: str) -> None:
        with self._db:
            self._put("experiments", experiment.id, _json(experiment))
            self._put("commands", experiment.id, command)
            for each in contenders:
                self._put("contenders", experiment.id, each.name, each.fingerprint, _json(each))

    def add_instances(self, experiment: Experiment, made: Iterable[tuple[Instance, str]]) -> None:
        """Each with its recipe."""
        with self._db:
            for each, recipe in made:
                self._put("instances", experiment.id, each.size, each.seed, recipe, each.digest)

    def add_run(
        self, contender: Contender, instance: Instance, record: Record, machine: dict[str, Any]
    ) -> None:
        machine_id = digest(machine)[:8]
        with self._db:
            self._db.execute(
                "INSERT OR IGNORE INTO machines VALUES (?, ?)", (machine_id, json.dumps(machine))
            )
            self._db.execute(
                "REPLACE INTO runs (fingerprint, instance, seed, machine, record) "
                "VALUES (?, ?, ?, ?, ?)",
                (*_key(contender, instance), machine_id, json.dumps(record)),
            )

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Read one state of the store, whatever another command adds meanwhile."""
        with self._db:
            self._db.execute("BEGIN")
            yield

    def instance(self, recipe: str, size: int, seed: int) -> Instance | None:
        """What this recipe gave before, so that a finished size needs no level."""
        query = (
            "SELECT size, seed, digest FROM instances WHERE recipe = ? AND size = ? AND seed = ?"
        )
        row = self._db.execute(f"{query} LIMIT 1", (recipe, size, seed)).fetchone()
        return Instance(*row) if row else None

    def run(self, contender: Contender, instance: Instance) -> Record | None:
        query = "SELECT record FROM runs WHERE fingerprint = ? AND instance = ? AND seed = ?"
        return next(iter(self._read(query, *_key(contender, instance))), None)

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

    def runs(self, experiment: Experiment) -> list[StoredRun]:
        query = (
            "SELECT name, size, seed, machine, record FROM current_runs WHERE experiment = ? "
            "ORDER BY name, size, seed"
        )
        rows = self._db.execute(query, (experiment.id,))
        return [StoredRun._make((*head, json.loads(record))) for *head, record in rows]

    def machines(self) -> dict[str, dict[str, Any]]:
        rows = self._db.execute("SELECT id, details FROM machines")
        return {machine: json.loads(details) for machine, details in rows}

    def _put(self, table: str, *row: Any) -> None:
        self._db.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def _read(self, query: str, *values: Any) -> list[Any]:
        return [json.loads(text) for (text,) in self._db.execute(query, values)]


def _json(part: Experiment | Contender) -> str:
    return json.dumps(asdict(part))


def _key(contender: Contender, instance: Instance) -> tuple[str, str, int]:
    return contender.fingerprint, instance.digest, instance.seed


@contextmanager
def open_store(folder: AnyPath | None) -> Iterator[Store]:
    """Open the store in a folder, or one in memory."""
    path = ":memory:" if folder is None else Path(folder, FILE_NAME).absolute()
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            _prepare(connection, path)
            yield Store(connection)
    except sqlite3.OperationalError as error:
        raise Failure(f"{path}: {error}") from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: damaged, or not a result store ({error})") from None


def _prepare(connection: sqlite3.Connection, path: AnyPath) -> None:
    owner, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and owner != APPLICATION_ID:
        raise InputError(f"{path}: not a botbench result store")
    if version > FORMAT:
        raise InputError(f"{path}: format {version} is newer than {FORMAT}; upgrade botbench")
    # With a write-ahead log, a commit survives a kill without waiting for the disk.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    if not tables:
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
