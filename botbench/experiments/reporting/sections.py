"""The sections of a report: one for each ranking, and one for each suite's or sweep's total."""

import marshal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from botbench.experiments.reporting import bot_parts, solver_charts, solver_tables
from botbench.experiments.reporting.charts import Chart
from botbench.experiments.reporting.tables import Table
from botbench.experiments.results.columns import NOTHING
from botbench.experiments.results.comparison import Comparison, grouped, rankings, series
from botbench.experiments.results.merging import StoredExperiment
from botbench.experiments.results.records import (
    REFERENCES,
    BotRun,
    Contender,
    Experiment,
    Run,
    SolverRun,
    digest,
)
from botbench.experiments.results.scores import Tournament, summarise_tournament

Pair = tuple[str, str] | None
"""Two solvers whose scatter is wanted as a chart of its own."""


@dataclass(frozen=True)
class Section:
    id: str
    """The experiment's, with a number behind it if that has several rankings."""
    experiment: Experiment
    title: str
    summary: Comparison | Tournament
    parts: list[Table | Chart]
    stamp: str
    """Changes when the charts would."""
    stored: StoredExperiment | None = None
    """None for a total, whose runs other sections show."""
    notes: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        """The start of its files' names."""
        return self.experiment.label.replace(self.experiment.id, self.id)

    @property
    def conditions(self) -> str:
        given = dict(self.experiment.conditions)
        settings = given.pop("settings", {})
        if not self.stored:
            settings = {
                key: value for key, value in settings.items() if key != self.experiment.sweep
            }
        phrases = [_PHRASES.get(key, f"{key} {{}}").format(v) for key, v in given.items() if v]
        return ", ".join([*phrases, *(f"{key} = {value}" for key, value in settings.items())])

    @property
    def machines(self) -> list[dict[str, Any]]:
        if not self.stored:
            return []
        used = {run.machine for run in self.stored.runs if run.contender not in REFERENCES}
        return [machine for name in sorted(used) if (machine := self.stored.machines[name])]

    @property
    def failures(self) -> dict[tuple[str, str], list[Run]]:
        """By status and contender, with the runs that were disturbed."""
        runs: Sequence[Run] = self.summary.runs
        failed = (run for run in runs if run.failed or getattr(run, "starved", False))
        groups = grouped(failed, lambda run: (run.status, getattr(run, run.keys[0])))
        return dict(sorted(groups.items()))

    @property
    def scatter(self) -> dict[str, Any] | None:
        """What the page needs to draw any pair of solvers."""
        if not isinstance(self.summary, Comparison) or len(self.summary.ranked) < 3:
            return None
        return {
            "budget": self.experiment.conditions["budget"],
            "instances": [f"{each.instance}, seed {each.seed}" for each in self.summary.places],
            "solvers": [
                {"name": standing.solver.name} | solver_charts.scatter_values(standing)
                for standing in self.summary.ranked
            ],
        }


_PHRASES = {
    "budget": "{:g} s a run",
    "seconds": "{:g} s an episode",
    "memory_mb": "one core and {} MB",
    "graph": "{} graph",
    "encoding": "{} encoding",
    "solver": "plans by {}",
}


def runs_of(stored: StoredExperiment) -> list[Any]:
    if stored.experiment.kind == "tournament":
        return [BotRun(bot=name, seed=on.seed, **record) for name, on, _, record in stored.runs]
    family = stored.experiment.levels
    return [
        SolverRun(
            solver=name, family=family, size=on.size, seed=on.seed, instance=on.name, **record
        )
        for name, on, _, record in stored.runs
    ]


def sections_of(stored: StoredExperiment, runs: list[Any], pair: Pair) -> Iterator[Section]:
    experiment = stored.experiment
    contenders = [each for each in stored.contenders if each.name not in REFERENCES]
    records = [(run.contender, run.instance.name, run.record) for run in stored.runs]
    stamp = digest(experiment, contenders, marshal.dumps(records, 2))  # Far quicker than JSON.
    if experiment.kind == "tournament":
        played = summarise_tournament(experiment.levels, contenders, runs)
        if played.standings:
            title, parts = f"Bots on {experiment.levels}", bot_parts.parts(played, experiment)
            parts.append(_version_table([standing.bot for standing in played.standings]))
            yield Section(experiment.id, experiment, title, played, parts, stamp, stored)
        return
    found = rankings(experiment, contenders, runs)
    for number, comparison in enumerate(found, 1):
        name = experiment.id if number == 1 else f"{experiment.id}-{number}"
        title, notes = f"Solvers on {experiment.levels}", []
        if len(found) > 1:
            title += f", set {number} of {len(found)}"
            notes.append(
                "The solvers of this experiment were run on different sizes or seeds. Each set of "
                "instances has its own ranking, among the solvers that were given all of it."
            )
        versions = _version_table([standing.solver for standing in comparison.standings])
        parts = [*_comparison_parts(comparison, pair), versions]
        yield Section(name, experiment, title, comparison, parts, stamp, stored, notes)


def with_totals(sections: list[Section], pair: Pair) -> list[Section]:
    """Put the total of each suite and sweep in front of its first part."""
    firsts = {each.id: each for each in sections if each.id == each.experiment.id}
    comparisons = (each.summary for each in firsts.values() if isinstance(each.summary, Comparison))
    whole = sections.copy()
    for total in series(comparisons):
        members = [part.experiment.id for part in total.parts]
        ranking, coverage = solver_tables.total_tables(total)
        sweep = total.experiment.sweep
        parts: list[Table | Chart] = [
            ranking,
            solver_charts.sweep_chart(total) if sweep else solver_charts.ranking_chart(total),
            coverage,
            solver_charts.cactus_chart(total),
            *_pair_parts(total, pair),
        ]
        title = f"Solvers on {total.family}, {f'against {sweep}' if sweep else 'in total'}"
        stamp = digest([firsts[member].stamp for member in members])
        section = Section(
            f"{total.experiment.id}-total", total.experiment, title, total, parts, stamp
        )
        whole.insert(min(i for i, each in enumerate(whole) if each.id in members), section)
    return whole


def _version_table(contenders: list[Contender]) -> Table:
    rows = [[each.name, each.version or NOTHING, each.fingerprint[:12]] for each in contenders]
    note = "A fingerprint changes with the code and the limits."
    return Table("Versions", ["Name", "Version", "Fingerprint"], rows, note, folded=True)


def _comparison_parts(comparison: Comparison, pair: Pair) -> list[Table | Chart]:
    if not comparison.ranked:
        return [solver_charts.ranking_chart(comparison)]
    return [
        solver_tables.ranking_table(comparison),
        solver_charts.ranking_chart(comparison),
        solver_tables.coverage_table(comparison),
        solver_tables.effort_table(comparison),
        solver_tables.gap_table(comparison),
        *solver_charts.size_charts(comparison),
        solver_charts.cactus_chart(comparison),
        *solver_charts.anytime_charts(comparison),
        solver_tables.instance_table(comparison),
        *_pair_parts(comparison, pair),
    ]


def _pair_parts(comparison: Comparison, pair: Pair) -> list[Table | Chart]:
    """The scatter is of the best two, unless another pair is asked for."""
    standings = {standing.solver.name: standing for standing in comparison.ranked}
    chosen, name = comparison.ranked[:2], "scatter"
    if pair and standings.keys() >= set(pair):
        chosen, name = [standings[each] for each in pair], f"scatter-{digest(pair)[:6]}"
    if len(chosen) < 2:
        return []
    scatter = solver_charts.scatter_chart(comparison, chosen, name)
    return [solver_tables.solver_pair_table(comparison), scatter]
