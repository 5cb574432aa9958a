"""`botbench solvers`."""

import typer

from botbench.cli import options, solvers_check
from botbench.cli.output import print_json, print_table

command = typer.Typer()
command.command("check")(solvers_check.command)


@command.callback(invoke_without_command=True)
def list_solvers(context: typer.Context, as_json: options.Json = False) -> None:
    """List the solvers, or check one."""
    if context.invoked_subcommand:
        return
    from botbench.planning.registry import solvers

    if as_json:
        for info in solvers():
            print_json(vars(info))
        return
    rows = (
        (
            info.name,
            ", ".join(info.kinds),
            "yes" if info.proves_optimality else "no",
            info.scope,
            f"unavailable: {info.unavailable}" if info.unavailable else info.version,
        )
        for info in solvers()
    )
    print_table(("solver", "problems", "proves optima", "scope", "version"), rows)
