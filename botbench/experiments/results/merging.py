"""The stored experiments of one folder, or of several as if they were one."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, starmap
from pathlib import Path
from typing import Any

from botbench.experiments.results.comparison import grouped
from botbench.experiments.results.records import REFERENCES, Contender, Experiment
from botbench.experiments.results.store import Store, StoredRun


@dataclass(frozen=True)
class StoredExperiment:
    experiment: Experiment
    contenders: list[Contender]
    runs: list[StoredRun]
    commands: list[str]
    machines: dict[str, dict[str, Any]]


def read_experiments(store: Store) -> list[StoredExperiment]:
    """The one that ran last comes first."""
    with store.frozen():
        return [
            StoredExperiment(
                each,
                store.contenders(each),
                store.current_runs(each),
                store.commands(each),
                store.machines(),
            )
            for each in store.experiments()
        ]


def merged(folders: dict[Path, list[StoredExperiment]], target: Path) -> list[StoredExperiment]:
    """Join the experiments that have the same conditions and agree on their instances.

    The paths of replays become relative to `target`.
    """
    parent = os.path.commonpath([folder.parent for folder in folders])
    groups: dict[str, dict[str, StoredExperiment]] = {}
    for folder, experiments in folders.items():
        label = folder.relative_to(parent).as_posix()
        for each in experiments:
            for run in (run for run in each.runs if run.record.get("replay")):
                path = os.path.relpath(folder / run.record["replay"], target)
                run.record["replay"] = Path(path).as_posix()
            others = groups.get(each.experiment.id, {}).values()
            if not all(_agree(_digests(each), _digests(other)) for other in others):
                conditions = each.experiment.conditions | {"instances of": label}
                each = replace(each, experiment=replace(each.experiment, conditions=conditions))
            groups.setdefault(each.experiment.id, {})[label] = each
    return [_joined(group) for group in groups.values()]


def _digests(stored: StoredExperiment) -> dict[Any, str]:
    return {(run.instance.name, run.instance.seed): run.instance.digest for run in stored.runs}


def _agree(first: dict[Any, Any], second: dict[Any, Any]) -> bool:
    return all(second.get(key, value) == value for key, value in first.items())


def _joined(parts: dict[str, StoredExperiment]) -> StoredExperiment:
    if len(parts) == 1:
        return next(iter(parts.values()))
    entries = [
        (label, contender, own.get(contender.name, []))
        for label, part in parts.items()
        for own in [grouped(part.runs, lambda run: run.contender)]
        for contender in part.contenders
    ]
    contenders, runs = [], []
    for name, namesakes in grouped(entries, lambda entry: entry[1].name).items():
        if name in REFERENCES:
            runs += [run for _, _, own in namesakes for run in own]
        elif _are_one(namesakes):
            contenders.append(namesakes[0][1])
            runs += {run.instance: run for _, _, own in namesakes for run in own}.values()
        else:
            for label, contender, own in namesakes:
                contenders.append(replace(contender, name=f"{name} ({label})"))
                runs += [run._replace(contender=contenders[-1].name) for run in own]
    return StoredExperiment(
        next(iter(parts.values())).experiment,
        contenders,
        runs,
        list(dict.fromkeys(line for part in parts.values() for line in part.commands)),
        {name: machine for part in parts.values() for name, machine in part.machines.items()},
    )


def _are_one(namesakes: Sequence[tuple[str, Contender, list[StoredRun]]]) -> bool:
    """They are if their code is the same, and the folders share out its runs or copy them."""
    if len({contender.fingerprint for _, contender, _ in namesakes}) > 1:
        return False
    stores = [
        {run.instance: (run.machine, run.record | {"replay": ""}) for run in own}
        for _, _, own in namesakes
    ]
    return all(starmap(_agree, combinations(stores, 2)))
