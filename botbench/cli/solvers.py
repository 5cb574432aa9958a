"""`botbench solvers` and `botbench solvers check`."""

from typing import Annotated

import typer

from botbench.cli import options
from botbench.cli.output import print_json, print_table
from botbench.core.errors import Failure

command = typer.Typer()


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


@command.command()
def check(
    name: Annotated[str, typer.Argument(metavar="NAME", help=options.SOLVER_HELP)],
    as_json: options.Json = False,
) -> None:
    """Check a solver: valid plans, known optima, an unsolvable case, repeats and the deadline."""
    from botbench.testing.conformance import check_solver

    verdict = check_solver(name)
    if as_json:
        for finding in verdict.findings:
            print_json({"solver": verdict.solver} | vars(finding))
    else:
        rows = (list(vars(finding).values()) for finding in verdict.findings)
        print_table(("Problem", "Check", "Outcome", "Detail"), rows)
    if not verdict.passed:
        checks = ", ".join(dict.fromkeys(finding.check for finding in verdict.failures))
        raise Failure(f"{verdict.solver} fails: {checks}")
    if not as_json:
        print(f"{verdict.solver} passes.")
