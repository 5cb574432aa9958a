"""`botbench compare`."""

import sys
from typing import Annotated

from typer import Argument, Option

from botbench.cli import experiment, options
from botbench.core.errors import InputError

_SOURCES = (
    "A family (water, flood, marsh, moat, maze, ... or file.py:Class), a suite (detours-v1), "
    "or files and folders of problems, levels and TSPLIB instances. Default: overview, which "
    "is a few solvers on short ladders of water and moat; with --solver, --sizes or --set, water."
)


def command(
    sources: Annotated[list[str] | None, Argument(metavar="[SOURCE]...", help=_SOURCES)] = None,
    solvers: Annotated[
        list[str] | None,
        Option("--solver", metavar="NAME", help=f"{options.SOLVER_HELP} Default: all."),
    ] = None,
    sizes: Annotated[
        str | None, Option("--sizes", metavar="1,2,4", help="The ladder. Default: the family's.")
    ] = None,
    all_sizes: Annotated[
        bool, Option("--all", help="Go on past a size at which a solver solves no seed.")
    ] = False,
    seeds: Annotated[
        int | None,
        Option("--seeds", metavar="N", help="How many to run. Default: 3, or 1 on given problems."),
    ] = None,
    first_seed: experiment.FirstSeed = 0,
    budget: options.Budget = 2.0,
    graph: options.Graph = "contracted",
    encoding: Annotated[
        str | None,
        Option("--encoding", metavar="E", help="numeric or strips. Default: each planner's best."),
    ] = None,
    settings: options.Settings = None,
    sweep: Annotated[
        str | None,
        Option("--sweep", metavar="KEY=A,B", help="Compare at each value of a level parameter."),
    ] = None,
    reuse: experiment.Reuse = False,
    rerun: experiment.Rerun = False,
    memory: options.Memory = 4096,
    jobs: Annotated[
        int | None,
        Option("--jobs", metavar="N", help="Runs at once. Default: 1, or 2 for the overview."),
    ] = None,
    scheduler: experiment.Scheduler = None,
    out: experiment.Out = experiment.DEFAULT_OUT,
    as_json: options.Json = False,
) -> None:
    """Compare solvers on families, a suite, or files."""
    from botbench.experiments.compare import compare
    from botbench.experiments.reporting.solver_tables import remarks, terminal_tables
    from botbench.experiments.running.machine import usable_cores
    from botbench.families.generated import OVERVIEW
    from botbench.formats.settings import read_settings

    sources = sources or ["water" if solvers or sizes or settings else OVERVIEW]
    if jobs is None:
        jobs = min(2, len(usable_cores())) if sources == [OVERVIEW] else 1
    with experiment.watching(as_json) as progress:
        comparison = compare(
            sources,
            solvers,
            sizes=None if sizes is None else _ladder(sizes),
            seeds=seeds,
            first_seed=first_seed,
            budget=budget,
            graph=graph,
            encoding=encoding,
            settings=read_settings(None, settings),
            sweep=None if sweep is None else _sweep(sweep),
            all_sizes=all_sizes,
            reuse=reuse,
            rerun=rerun,
            memory_mb=memory,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            progress=progress,
        )
    if not as_json:
        for table in terminal_tables(comparison.parts):
            experiment.show(table, wide=True)
    lines = [*dict.fromkeys(line for part in comparison.parts for line in remarks(part))]
    lines += [f"Chart:  {comparison.chart}", f"Report: {comparison.report}"]
    print(*lines, sep="\n", file=sys.stderr if as_json else sys.stdout)


def _ladder(text: str) -> list[int]:
    try:
        return [int(size) for size in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--sizes takes whole numbers such as 1,2,4, not {text[:60]!r}") from None


def _sweep(text: str) -> dict[str, list[str]]:
    key, _, values = text.partition("=")
    return {key.strip(): values.replace(",", " ").split()}
