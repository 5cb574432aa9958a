"""The `botbench` command: its subcommands, and errors as one line with an exit status."""

import io
import sys
from pkgutil import resolve_name

import typer

from botbench.cli.options import StrictCommand
from botbench.core.errors import Failure, InputError

COMMANDS = {
    "compare": "compare:command",
    "solve": "solve:solve",
    "validate": "solve:validate",
    "solvers": "solvers:command",
    "generate": "generate:command",
    "pddl": "pddl:command",
    "suite": "suite:command",
    "run": "run:run",
    "tournament": "run:tournament",
    "report": "report:command",
    "serve": "network:serve",
    "connect": "network:connect",
    "observe": "network:observe",
}

app = typer.Typer(
    help="Compare planners and game bots under a thinking budget.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name, place in COMMANDS.items():
    command = resolve_name(f"botbench.cli.{place}")
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        app.command(name, cls=StrictCommand)(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Not every console has every letter, and a closed pipe must show before the exit.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        app(prog_name="botbench")
    except (InputError, Failure) as error:
        print("error:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: out of memory")
