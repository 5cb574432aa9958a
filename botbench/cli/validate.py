"""`botbench validate`."""

from pathlib import Path
from typing import Annotated

import typer

from botbench.cli import options
from botbench.cli.output import print_json


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A level, problem or TSPLIB file.")],
    plan: Annotated[
        Path, typer.Argument(metavar="PLAN", help="A planner's plan file, JSON or a tour.")
    ],
    graph: Annotated[
        str | None, typer.Option(metavar="G", help="contracted or full; by default, either.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check a plan made elsewhere. Exits with 1 if it is not valid."""
    from botbench.api.validate import validate

    verdict = validate(file, plan, graph=graph)
    if as_json:
        print_json({"file": str(file)} | vars(verdict))
    elif verdict:
        detours = "" if verdict.detours is None else f", detours {verdict.detours}"
        where = f", on the {verdict.graph} graph" if verdict.graph else ""
        print(f"{plan}: valid, cost {verdict.cost}{detours}{where}")
    else:
        print(f"{plan}: invalid: {verdict.message}")
    raise typer.Exit(int(not verdict))
