"""Options that mean the same in several commands."""

from pathlib import Path
from typing import Annotated

from typer import Option

SOLVER_HELP = "A name from `botbench solvers`, file.py:Class or planner.toml; options go in [a=1]."

Solver = Annotated[str, Option("--solver", metavar="NAME", help=SOLVER_HELP)]
Budget = Annotated[float, Option("--budget", metavar="S", help="Seconds that a solver may think.")]
Graph = Annotated[str, Option("--graph", metavar="G", help="contracted or full.")]
Memory = Annotated[int, Option("--memory", metavar="MB", help="Memory limit of one run.")]
Seed = Annotated[int, Option("--seed", metavar="N", min=0, help="Seed of the random choices.")]
Configs = Annotated[
    list[Path] | None,
    Option("--config", metavar="INI", help="A parameter file; later ones override earlier ones."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A level parameter; overrides the files."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line and nothing else.")]
