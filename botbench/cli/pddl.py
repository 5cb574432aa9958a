"""`botbench pddl`."""

from pathlib import Path
from typing import Annotated

import typer

from botbench.cli import options
from botbench.cli.output import print_json


def command(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A water or flood level, or a detour problem.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the two files.")],
    encoding: Annotated[str, typer.Option(metavar="E", help="numeric or strips.")] = "numeric",
    graph: options.Graph = "contracted",
    action_costs: Annotated[
        bool, typer.Option(help="Leave them out of STRIPS for planners such as pyperplan.")
    ] = True,
    as_json: options.Json = False,
) -> None:
    """Write domain.pddl and problem.pddl, for any planner."""
    from botbench.api.export_pddl import export_pddl

    domain, problem = export_pddl(
        file, out, encoding=encoding, graph=graph, action_costs=action_costs
    )
    if as_json:
        print_json({"file": str(file), "domain": str(domain), "problem": str(problem)})
    else:
        print(f"wrote {domain} and {problem}")
