"""Suites: fixed sets of problems that ship as data, so that no change to a generator moves them.

A suite is a ZIP file with `index.json`, and `FAMILY/INSTANCE.json` for each problem.
"""

import json
from collections.abc import Iterable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from botbench.core.check import Problem
from botbench.core.errors import Failure, InputError, did_you_mean
from botbench.families.protocol import ListedInstance
from botbench.planning.kinds import problem_from_document
from botbench.planning.protocol import Answer

FORMAT = 1
INDEX = "index.json"
SUITES = {"detours-v1": "d86524d44d40be0510e431d17e78dd13b956930646e36181495d07a6d4c1a361"}
"""Each with the digest of its problems. Better plans and bounds do not change it."""


def suite_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.zip")


def digest(problems: Iterable[tuple[str, bytes]]) -> str:
    """SHA-256 of the lines that `sha256sum` prints for the files, in the order of their paths."""
    lines = (f"{sha256(content).hexdigest()}  {path}\n" for path, content in sorted(problems))
    return sha256("".join(lines).encode()).hexdigest()


def suite_instances(name: str) -> list[ListedInstance]:
    if name not in SUITES:
        raise InputError(f"unknown suite {name!r}; {did_you_mean(name, SUITES)}")
    try:
        with ZipFile(suite_file(name)) as archive:
            files = {path: archive.read(path) for path in archive.namelist()}
    except (OSError, BadZipFile) as error:
        raise Failure(f"{suite_file(name)}: {error}; install botbench again") from None
    index = json.loads(files.pop(INDEX))
    if digest(files.items()) != SUITES[name]:
        raise Failure(f"{suite_file(name)}: its problems were changed; install botbench again")
    return [_listed(entry, files) for entry in index["instances"]]


def _listed(entry: dict[str, Any], files: dict[str, bytes]) -> ListedInstance:
    return ListedInstance(
        name=entry["name"],
        family=entry["family"],
        size=entry["size"],
        seed=entry["seed"],
        load=partial(_problem, files[f"{entry['family']}/{entry['name']}.json"]),
        known=Answer(entry["status"], entry["plan"], entry["bound"]),
    )


def _problem(content: bytes) -> Problem:
    return problem_from_document(json.loads(content))
