"""`botbench report`."""

import gc
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_OUT_HELP = "Where to write. Default: DIR, or ./report for several folders or a read-only one."


def command(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="The --out folders of experiments.")
    ],
    out: Annotated[Path | None, Option("--out", metavar="DIR", help=_OUT_HELP)] = None,
    pair: Annotated[
        tuple[str, str] | None,
        Option("--pair", metavar="A B", help="The solvers of the scatter. Default: the best two."),
    ] = None,
) -> None:
    """Build report.html, its charts and its tables from stored results."""
    from botbench.experiments.report import report

    gc.set_threshold(200_000)  # Else a large store is searched for garbage again and again.
    written = report(folders, out=out, pair=pair)
    for table in written.tables:
        print(f"Table:  {table}")
    print(f"Charts: {written.charts[0].parent}")
    print(f"Report: {written.page}")
