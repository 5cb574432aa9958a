"""`botbench compare`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from botbench.cli import experiment, options
from botbench.core.errors import InputError

if TYPE_CHECKING:
    from botbench.experiments.results.comparison import Comparison

_FAMILIES = "water, water-forced, flood, maze or maze-directed."
_MOST_CONTRADICTIONS = 10


def command(
    family: Annotated[str, Argument(metavar="[FAMILY]", help=_FAMILIES)] = "water",
    solvers: Annotated[
        list[str] | None,
        Option("--solver", metavar="NAME", help=f"{options.SOLVER_HELP} Default: all."),
    ] = None,
    sizes: Annotated[
        str | None, Option("--sizes", metavar="1,2,4", help="The ladder. Default: the family's.")
    ] = None,
    seeds: experiment.Seeds = 3,
    first_seed: experiment.FirstSeed = 0,
    budget: options.Budget = 2.0,
    graph: options.Graph = "contracted",
    encoding: Annotated[
        str | None,
        Option("--encoding", metavar="E", help="numeric or strips. Default: each planner's best."),
    ] = None,
    settings: options.Settings = None,
    memory: options.Memory = 4096,
    jobs: experiment.Jobs = 1,
    scheduler: experiment.Scheduler = None,
    out: experiment.Out = experiment.DEFAULT_OUT,
    as_json: options.Json = False,
) -> None:
    """Compare solvers on a ladder of sizes."""
    from botbench.experiments.compare import compare
    from botbench.formats.settings import read_settings

    with experiment.watching(as_json) as progress:
        comparison = compare(
            family,
            solvers,
            sizes=None if sizes is None else _ladder(sizes),
            seeds=seeds,
            first_seed=first_seed,
            budget=budget,
            graph=graph,
            encoding=encoding,
            settings=read_settings(None, settings),
            memory_mb=memory,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            progress=progress,
        )
    if not as_json:
        _show_tables(comparison)
    print(*_remarks(comparison), sep="\n", file=sys.stderr if as_json else sys.stdout)


def _ladder(text: str) -> list[int]:
    try:
        return [int(size) for size in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--sizes takes whole numbers such as 1,2,4, not {text[:60]!r}") from None


def _show_tables(comparison: "Comparison") -> None:
    from botbench.experiments.reporting import solver_tables

    # It must fit 80 columns, and the remarks name every cause but running out of time.
    experiment.show(solver_tables.depth_table(comparison).without_last_column())
    if comparison.family.startswith("maze"):
        experiment.show(solver_tables.gap_table(comparison).transposed("Medkits"), wide=True)
    experiment.show(solver_tables.effort_table(comparison))


def _remarks(comparison: "Comparison") -> list[str]:
    lines = [f"Contradiction: {each}" for each in comparison.contradictions[:_MOST_CONTRADICTIONS]]
    if (more := len(comparison.contradictions) - _MOST_CONTRADICTIONS) > 0:
        lines.append(f"... and {more} more contradictions")
    for standing in comparison.standings:
        if (run := standing.failure) and run.status != "timeout":
            place = "" if run.status == "unavailable" else f" at size {run.size}"
            message = " ".join(run.message.split())
            lines.append(f"{run.solver}: {run.status}{place}: {message}".removesuffix(": "))
    return [*lines, f"Chart:  {comparison.chart}", f"Report: {comparison.report}"]
