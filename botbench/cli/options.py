"""Options that mean the same in several commands."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from botbench.core.errors import InputError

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


class StrictCommand(TyperCommand):
    """Refuses an option that takes one value and is given two, where Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise InputError(f"{option.opts[0]} takes one value, but is given {times} times")
        return super().parse_args(ctx, args)
