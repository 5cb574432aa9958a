"""`botbench report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --out folder of an experiment.")],
) -> None:
    """Rebuild report.html, the charts and the CSV files from stored results."""
    from botbench.experiments.report import report

    written = report(folder)
    for table in written.tables:
        print(f"Runs:   {table}")
    print(f"Charts: {written.charts[0].parent}")
    print(f"Report: {written.page}")
