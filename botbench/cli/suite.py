"""`botbench suite`."""

from pathlib import Path
from typing import Annotated

import typer

from botbench.cli import options
from botbench.cli.output import print_json


def command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The suite: detours-v1.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
    as_json: options.Json = False,
) -> None:
    """Write a suite's problems as PDDL and JSON, with their best known costs."""
    from botbench.api.export_suite import export_suite
    from botbench.families.suite import SUITES

    reference = export_suite(name, out)
    if as_json:
        print_json({"suite": name, "digest": SUITES[name], "reference": str(reference)})
    else:
        print(f"wrote {name} to {out}, with the best known costs in {reference}")
        print(f"digest {SUITES[name]}")
