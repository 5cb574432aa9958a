"""One experiment's part of the report, read from the store."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from botbench.experiments.reporting import bot_tables, solver_tables
from botbench.experiments.reporting.tables import Table
from botbench.experiments.results.comparison import (
    Comparison,
    Contradiction,
    grouped,
    summarise_comparison,
)
from botbench.experiments.results.records import (
    REFEREE,
    BotRun,
    Contender,
    Experiment,
    SolverRun,
    as_json,
    digest,
)
from botbench.experiments.results.scores import Tournament, summarise_tournament
from botbench.experiments.results.store import Store, StoredRun
from botbench.planning.protocol import SOLVED

_EXAMPLES = 3
_SHOWN_STATS = ("encode_seconds", "search_seconds", "expansions")


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str


@dataclass(frozen=True)
class Cause:
    """The runs of one contender that failed in one way."""

    contender: str
    status: str
    count: int
    examples: Sequence[StoredRun]


@dataclass(frozen=True)
class Section:
    experiment: Experiment
    title: str
    summary: Comparison | Tournament
    parts: list[Table | Chart]
    contradictions: list[Contradiction]
    causes: list[Cause]
    contenders: list[Contender]
    commands: list[str]
    machines: list[dict[str, Any]]
    rows: list[dict[str, Any]]
    """For the CSV file."""
    stamp: str
    """Changes when the charts would."""


def read_section(store: Store, experiment: Experiment) -> Section | None:
    everything = store.runs(experiment)
    stored = [run for run in everything if run.contender != REFEREE]
    if not stored:
        return None
    contenders = [each for each in store.contenders(experiment) if each.name != REFEREE]
    machines = store.machines()
    summary: Comparison | Tournament
    runs: Sequence[Any]
    if experiment.kind == "compare":
        runs = [
            SolverRun(solver=name, family=experiment.levels, size=size, seed=seed, **record)
            for name, size, seed, _, record in everything
        ]
        summary = summarise_comparison(experiment.levels, contenders, runs)
        runs = [run for run in runs if run.solver != REFEREE]
        title, parts = f"Solvers on {experiment.levels}", _comparison_parts(summary)
    else:
        runs = [BotRun(bot=name, seed=seed, **record) for name, _, seed, _, record in stored]
        summary = summarise_tournament(experiment.levels, contenders, runs)
        title, parts = f"Bots on {experiment.levels}", _tournament_parts(summary)
    versions = {contender.name: contender.version for contender in contenders}
    conditions = _flat_conditions(experiment)
    return Section(
        experiment=experiment,
        title=title,
        summary=summary,
        parts=[part for part in parts if isinstance(part, Chart) or part.rows],
        contradictions=summary.contradictions if isinstance(summary, Comparison) else [],
        causes=_causes(stored),
        contenders=contenders,
        commands=store.commands(experiment),
        machines=[machines[each] for each in sorted({run.machine for run in stored})],
        rows=[
            _row(run, conditions, versions[source.contender], machines[source.machine])
            for run, source in zip(runs, stored, strict=True)
        ],
        stamp=digest(everything, sorted((each.name, each.seeds) for each in contenders)),
    )


def _comparison_parts(comparison: Comparison) -> list[Table | Chart]:
    return [
        solver_tables.depth_table(comparison),
        Chart("deepest", "The deepest size at which each solver found a valid plan on every seed."),
        solver_tables.effort_table(comparison),
        solver_tables.coverage_table(comparison),
        Chart("time", "Time against size, encoding included."),
        Chart("cactus", "Cactus plot: how many instances each solver solves in a given time."),
        solver_tables.gap_table(comparison),
        Chart("cost", "Plan cost against the optimum, or the cheapest plan where none is proved."),
        solver_tables.solver_pair_table(comparison),
    ]


def _tournament_parts(tournament: Tournament) -> list[Table | Chart]:
    return [
        bot_tables.score_table(tournament),
        Chart("scores", "Mean scores with 95% intervals: Wilson's for a share, else Student's t."),
        Chart("survival", "The share of episodes in which the bot has not yet died or failed."),
        bot_tables.bot_pair_table(tournament),
    ]


def _causes(stored: list[StoredRun]) -> list[Cause]:
    failed = (r for r in stored if r.record["status"] not in (*SOLVED, "finished"))
    groups = grouped(failed, lambda run: (run.record["status"], run.contender))
    return [
        Cause(contender, status, len(runs), runs[:_EXAMPLES])
        for (status, contender), runs in sorted(groups.items())
    ]


def _flat_conditions(experiment: Experiment) -> dict[str, Any]:
    return {
        "experiment": experiment.id,
        "conditions": json.dumps({"levels": experiment.levels} | experiment.conditions),
    }


def _row(
    run: SolverRun | BotRun, conditions: dict[str, Any], version: str, machine: dict[str, Any]
) -> dict[str, Any]:
    row = as_json(run)
    if isinstance(run, SolverRun):
        del row["stats"]
        row |= {key: run.stats.get(key) for key in _SHOWN_STATS}
    return row | {"version": version, "host": machine.get("host")} | conditions
