"""The tables of a comparison, of a suite and of a sweep."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean, median

from botbench.experiments.reporting.tables import Table, pair_table
from botbench.experiments.results.columns import (
    NOTHING,
    SHARE,
    SOLVER_COLUMNS,
    TIME,
    YES_OR_NO,
    Cell,
    Column,
    duration,
    number,
    percent,
)
from botbench.experiments.results.comparison import (
    Comparison,
    InstanceScore,
    SolverStanding,
    grouped,
    series,
)

_MOST_REMARKS = 10
_RANKING_HEADERS = (
    "Rank", "Solver", "Scope", "Quality", "Solved", "Proved", "Agile", "Deepest", "Plan cost",
)  # fmt: skip
_DEEPEST_SIGNS = {"*": "* means most seeds but not all", "+": "+ is the largest size given"}


def terminal_tables(comparisons: Sequence[Comparison]) -> list[Table]:
    """What `compare` prints. The details come only with a single source."""
    totals = series(comparisons)
    in_total = {part.experiment.id for total in totals for part in total.parts}
    tables = [table for total in totals for table in total_tables(total)]
    tables += (ranking_table(each) for each in comparisons if each.experiment.id not in in_total)
    if len(comparisons) == 1:
        tables.append(effort_table(comparisons[0]))
        if not depths(comparisons[0]):  # Without depth, it is cost that tells solvers apart.
            tables.append(gap_table(comparisons[0]).transposed("Size"))
    return [table for table in tables if table.rows]


def remarks(comparison: Comparison) -> list[str]:
    """What the tables leave out: false claims, new records, and failures other than for time."""
    lines = _first_few([f"Contradiction: {each}" for each in comparison.contradictions])
    lines += _first_few(comparison.records)
    for standing in comparison.standings:
        failures = (run for run in standing.runs if run.failed and run.status != "timeout")
        if run := next((run for run in failures if run.message or run.status != "gave_up"), None):
            where = "" if run.status == "unavailable" else f" on {run.instance or run.family}"
            message = " ".join(run.message.split())
            lines.append(f"{run.solver}: {run.status}{where}: {message}".removesuffix(": "))
    return lines


def _first_few(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_REMARKS
    return lines if more <= 0 else [*lines[:_MOST_REMARKS], f"... and {more} more in the report"]


def _whole(value: float | None) -> str:
    return NOTHING if value is None else Cell(f"{value:,.0f}", value)


def ranking_table(comparison: Comparison) -> Table:
    experiment, rows = comparison.experiment, []
    for each in comparison.ranked:
        proved = f"{each.proved:,}{' CONTRADICTED' * each.contradicted}"
        rows.append(
            [
                _whole(each.rank),
                each.solver.name,
                str(each.solver.scope),
                Cell(f"{each.quality:,.2f}", each.quality),
                _whole(each.solved),
                Cell(proved, each.proved),
                Cell(f"{each.agile:,.1f}", each.agile),
                deepest_text(each),
                _plan_cost(each, comparison),
            ]
        )
    headers = list(_RANKING_HEADERS)
    notes = ["Quality is the sum of best known cost / cost."]
    deepest = headers.index("Deepest")
    if signs := {row[deepest][-1] for row in rows if row[deepest] is not NOTHING}:
        meanings = (text for sign, text in _DEEPEST_SIGNS.items() if sign in signs)
        notes.append("; ".join([f"Deepest is in {experiment.size_name}", *meanings]) + ".")
    else:
        headers, *rows = (row[:deepest] + row[deepest + 1 :] for row in (headers, *rows))
    parts = comparison.parts or [comparison]
    if left_out := sum(len({run.place for run in part.runs if run.starved}) for part in parts):
        notes.append(f"Instances left out because a busy machine disturbed a run: {left_out}.")
    count = len(comparison.places)
    title = (
        f"Ranking: {comparison.family}, {count:,} instance{'s' * (count != 1)}, "
        f"{duration(experiment.conditions['budget'])} each"
    )
    return Table(title, headers, rows, "\n".join(notes))


def deepest_text(standing: SolverStanding) -> str:
    if standing.deepest is None:
        return NOTHING
    sizes = standing.by_size()
    partly = not all(score.solved for score in sizes[standing.deepest])
    sign = "*" if partly else "+" if standing.deepest == max(sizes) else ""
    return Cell(f"{standing.deepest:,}{sign}", standing.deepest, partly)


def _plan_cost(standing: SolverStanding, comparison: Comparison) -> str:
    gaps = {place: score.gap for place, score in standing.scores.items() if score.gap is not None}
    if not gaps:
        return NOTHING
    if gap := fmean(gaps.values()):
        return "above 0" if gap == math.inf else Cell(f"+{percent(gap)}", gap)
    return Cell("optimal" if all(comparison.best[p].proved for p in gaps) else "best known", 0)


def depths(comparison: Comparison) -> dict[int, float]:
    """For each size, the median number of detours in the best known plans."""
    plans = (item for item in comparison.best.items() if item[1].detours is not None)
    return {
        size: median(best.detours or 0 for _, best in items)
        for size, items in grouped(plans, lambda item: item[0].size).items()
    }


def _depth(depth: float | None) -> str:
    return NOTHING if depth is None else Cell(number(depth), depth)


def effort_table(comparison: Comparison) -> Table:
    deepest = {
        standing.solver.name: runs
        for standing in comparison.ranked
        if (runs := [run for run in standing.runs if run.size == standing.deepest and run.answered])
    }
    runs = [run for own in deepest.values() for run in own]
    columns = [column for column in SOLVER_COLUMNS if column.summarise(runs) is not None]
    depth = depths(comparison)
    rows = [
        [
            name,
            _whole(own[0].size),
            *([_depth(depth.get(own[0].size))] if depth else []),
            *(column.format(column.summarise(own)) for column in columns),
        ]
        for name, own in deepest.items()
    ]
    headers = ["Solver", "Size", *(["Detours"] if depth else []), *(c.heading for c in columns)]
    return Table("Effort: medians of the solved runs at the deepest size", headers, rows)


def reached_sizes(comparison: Comparison) -> list[int]:
    return sorted({run.size for standing in comparison.ranked for run in standing.runs})


def _by_size(
    title: str, comparison: Comparison, cell: Callable[[list[InstanceScore]], str], note: str
) -> Table:
    sizes, rows = reached_sizes(comparison), []
    for standing in comparison.ranked:
        scores, ran = standing.by_size(), {run.size for run in standing.runs}
        cells = [cell(scores[size]) if size in ran and size in scores else "" for size in sizes]
        rows.append([standing.solver.name, *cells])
    return Table(title, ["Solver", *(f"{size:,}" for size in sizes)], rows, note)


def _coverage(solved: int, count: int) -> str:
    return Cell(f"{solved:,}/{count:,}", solved / count, 0 < solved < count) if count else NOTHING


def coverage_table(comparison: Comparison) -> Table:
    table = _by_size(
        f"Coverage by size, in {comparison.experiment.size_name}",
        comparison,
        lambda scores: _coverage(sum(score.solved for score in scores), len(scores)),
        "Instances solved. An empty cell lies past the solver's climb, and counts as unsolved.",
    )
    if depth := depths(comparison):
        cells = (_depth(depth.get(size)) for size in reached_sizes(comparison))
        table.rows.append(["Median depth in detours", *cells])
    return table


def gap_table(comparison: Comparison) -> Table:
    def cell(scores: list[InstanceScore]) -> str:
        gaps = [score.gap for score in scores if score.gap is not None]
        if not gaps or math.inf in gaps:
            return "above 0" if gaps else NOTHING
        gap, partly = 100 * fmean(gaps), not all(score.solved for score in scores)
        return Cell(f"{gap:.2f}{'*' * partly}" if gap else f"0{'*' * partly}", gap, partly)

    unproved = sorted({place.size for place, best in comparison.best.items() if not best.proved})
    note = "Every best known cost is a proved optimum."
    if unproved:
        note = f"From size {unproved[0]:,}, some best known costs are not proved optima."
    title = "Cost above the best known, by size, in percent"
    return _by_size(title, comparison, cell, f"* only part of the size is solved. {note}")


def solver_pair_table(comparison: Comparison) -> Table:
    scores = {standing.solver.name: standing.scores for standing in comparison.ranked}
    budget = comparison.experiment.conditions["budget"]
    columns = (
        Column("solved", "Solved", YES_OR_NO, better="higher"),
        Column("quality", "Quality", SHARE, better="higher"),
        Column("seconds", "First plan", TIME, better="lower", at_most=budget),
    )
    return pair_table(scores, columns, "on each instance; for time, on those that both solved.")


def instance_table(comparison: Comparison) -> Table:
    solved = [
        sum(scores)
        for scores in zip(
            *([score.solved for score in each.scores.values()] for each in comparison.ranked),
            strict=True,
        )
    ]
    ran, rows = {run.place for run in comparison.runs}, []
    for place, count in zip(comparison.places, solved, strict=True):
        if best := comparison.best.get(place):
            plan = [Cell(f"{best.cost:,.15g}", best.cost), _whole(best.detours), best.finder]
            state = "optimal" if best.proved else "not proved"
        else:
            plan, state = [NOTHING] * 3, "unsolvable" if count else "open"
        if place in ran:
            numbers = map(_whole, (place.size, place.seed, count))
            rows.append([place.instance or place.family, *numbers, state, *plan])
    headers = [
        "Instance",
        "Size",
        "Seed",
        "Solvers",
        "State",
        "Best known cost",
        "Detours",
        "Found by",
    ]
    note = "Solvers counts those that solved it. Detours, its depth, are those of the best plan."
    return Table("Instances", headers, rows, note, folded=True)


def total_tables(total: Comparison) -> list[Table]:
    """Those of a suite or a sweep."""
    solved = [{each.solver.name: each.solved for each in part.ranked} for part in total.parts]
    rows = [
        [
            name,
            *(
                _coverage(counts[name], len(part.places)) if name in counts else ""
                for counts, part in zip(solved, total.parts, strict=True)
            ),
        ]
        for name in (standing.solver.name for standing in total.standings)
        if any(name in counts for counts in solved)
    ]
    headers = [part.experiment.swept_value or part.family for part in total.parts]
    title = f"Coverage by {total.experiment.sweep or 'family'}: {total.family}"
    return [ranking_table(total), Table(title, ["Solver", *headers], rows, "Instances solved.")]
