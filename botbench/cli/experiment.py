"""What `compare` and `tournament` share: options, the progress bar and printing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from botbench.cli.output import print_table, print_wide_table

if TYPE_CHECKING:
    from botbench.experiments.progress import Progress
    from botbench.experiments.reporting.tables import Table

Seeds = Annotated[int, Option("--seeds", metavar="N", help="How many seeds to run.")]
FirstSeed = Annotated[int, Option("--first-seed", metavar="N", help="The first of the seeds.")]
Jobs = Annotated[int, Option("--jobs", metavar="N", help="Runs at once, each on its own core.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]
Out = Annotated[Path, Option("--out", metavar="DIR", help="Where results are kept and resumed.")]
Reuse = Annotated[bool, Option("--reuse", help="Trust a plug-in's stored runs.")]
Rerun = Annotated[bool, Option("--rerun", help="Redo every run, even if it is stored.")]
DEFAULT_OUT = Path("results")


@contextmanager
def watching(as_json: bool) -> Iterator["Progress"]:
    from botbench.cli.progress_bar import ProgressBar

    try:
        with ProgressBar(as_json) as bar:
            yield bar
    except KeyboardInterrupt:
        print("Stopped. Finished runs are stored; repeat the command to go on.", file=sys.stderr)
        raise


def show(table: "Table", wide: bool = False) -> None:
    """A `wide` table has a column for each contender."""
    if table.rows:
        print(table.title, end="\n\n")
        (print_wide_table if wide else print_table)(table.headers, table.rows)
        if table.note:
            print(table.note, end="\n\n")
