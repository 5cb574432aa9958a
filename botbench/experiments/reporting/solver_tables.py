"""The tables of a comparison."""

from collections.abc import Callable

from botbench.experiments.reporting.tables import NOTHING, Table, pair_table
from botbench.experiments.results.columns import SOLVER_COLUMNS, percent
from botbench.experiments.results.comparison import Comparison, SolverStanding, grouped
from botbench.experiments.results.records import SolverRun


def deepest_text(standing: SolverStanding) -> str:
    if standing.deepest is None:
        return "none" if standing.failure else "unfinished"
    return f"{'' if standing.failure else 'at least '}{standing.deepest:,}"


def ranked(comparison: Comparison) -> list[SolverStanding]:
    """A solver that cannot run here has no place in a ranking."""
    return [
        standing
        for standing in comparison.standings
        if any(run.status != "unavailable" for run in standing.runs)
    ]


def depth_table(comparison: Comparison) -> Table:
    rows = [
        [
            standing.solver.name,
            deepest_text(standing),
            _quality(standing, comparison),
            _proof(standing),
            "yes" if standing.solver.specialised else "no",
            f"{fall.status} at {fall.size:,}" if (fall := standing.failure) else NOTHING,
        ]
        for standing in ranked(comparison)
    ]
    return Table(
        f"Deepest size solved on every seed, in {comparison.size_name}",
        ["Solver", "Deepest", "Plan cost", "Optimality", "Specialised", "Stopped by"],
        rows,
        "Plan cost is the mean excess over the cheapest known plan, on all it solved.",
    )


def _quality(standing: SolverStanding, comparison: Comparison) -> str:
    gaps = list(standing.gaps.values())
    if not gaps:
        return NOTHING
    if any(gaps):
        return f"+{percent(sum(gaps) / len(gaps))}"
    is_proved = all(comparison.best[place].proved for place in standing.gaps)
    return "optimal" if is_proved else "best found"


def _proof(standing: SolverStanding) -> str:
    if standing.contradicted:
        return "CONTRADICTED"
    if standing.deepest_proved is None:
        return "not proved" if standing.solver.proves_optimality else "never proves"
    if standing.deepest_proved == standing.deepest:
        return "proved"
    return f"proved to {standing.deepest_proved:,}"


def effort_table(comparison: Comparison) -> Table:
    columns = [column for column in SOLVER_COLUMNS if column.summary]
    rows = []
    for standing in comparison.standings:
        if runs := [run for run in standing.runs if run.size == standing.deepest]:
            cells = (column.format(column.summarise(runs)) for column in columns)
            rows.append([standing.solver.name, f"{standing.deepest:,}", *cells])
    headers = ["Solver", "Size", *(column.heading for column in columns)]
    return Table("Median effort at that size", headers, rows)


def _by_size(
    title: str,
    comparison: Comparison,
    cell: Callable[[SolverStanding, list[SolverRun]], str],
    note: str,
) -> Table:
    sizes = sorted({run.size for run in comparison.runs})
    rows = []
    for standing in ranked(comparison):
        rungs = grouped(standing.runs, lambda run: run.size)
        cells = [cell(standing, rungs[size]) if size in rungs else "" for size in sizes]
        rows.append([standing.solver.name, *cells])
    return Table(title, ["Solver", *(f"{size:,}" for size in sizes)], rows, note)


def coverage_table(comparison: Comparison) -> Table:
    def cell(_: SolverStanding, runs: list[SolverRun]) -> str:
        return f"{sum(run.solved for run in runs)}/{len(runs)}"

    note = "Seeds solved of those run. A solver is not run above a size that it fails."
    return _by_size("Coverage by size", comparison, cell, note)


def gap_table(comparison: Comparison) -> Table:
    def cell(standing: SolverStanding, runs: list[SolverRun]) -> str:
        places = [(run.size, run.seed) for run in runs if run.solved]
        if not places:
            return NOTHING
        gap = 100 * sum(standing.gaps[place] for place in places) / len(places)
        sign = "" if all(comparison.best[place].proved for place in places) else "~"
        return f"{sign}{gap:.2f}" if gap else f"{sign}0"

    note = "With ~, no solver proved the optimum of some seed, and the cheapest plan stands in."
    if all(best.proved for best in comparison.best.values()):
        note = ""
    return _by_size("Mean gap to the optimum by size, in percent", comparison, cell, note)


def solver_pair_table(comparison: Comparison) -> Table:
    runs = {
        standing.solver.name: {(run.size, run.seed): run for run in standing.runs if run.solved}
        for standing in ranked(comparison)
    }
    columns = [SolverRun.columns[name] for name in ("seconds", "cost")]
    return pair_table(runs, columns, "on the instances that both solved.")
