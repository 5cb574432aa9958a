"""`botbench solvers` and `botbench solvers check`."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from botbench.cli import options
from botbench.cli.output import print_json, print_table
from botbench.core.errors import Failure, InputError

if TYPE_CHECKING:
    from botbench.testing.conformance import Crash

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


@command.command(cls=options.StrictCommand)
def check(
    name: Annotated[str, typer.Argument(metavar="NAME", help=options.SOLVER_HELP)],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to save a problem on which it crashes.")
    ] = Path("crashes"),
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
    for crash in verdict.crashes:
        print(_crash_report(crash, name, out), file=sys.stderr if as_json else sys.stdout)
    if not verdict.passed:
        checks = ", ".join(dict.fromkeys(finding.check for finding in verdict.failures))
        raise Failure(f"{verdict.solver} fails: {checks}")
    if not as_json:
        print(f"{verdict.solver} passes.")


def _crash_report(crash: "Crash", solver: str, out: Path) -> str:
    """What happened, and how to run the input again once it is saved."""
    from botbench.planning.kinds import save_problem
    from botbench.testing.conformance import SEED

    case, result = crash.case, crash.result
    report = f"{result.status} on {case.name}: {result.message}\n{result.output}".rstrip()
    path = out / f"{case.problem.kind}-{case.name.replace(',', '').replace(' ', '-')}.json"
    try:
        save_problem(case.problem, path)
    except InputError as error:  # The verdict matters more.
        return f"{report}\n{error}\n"
    again = ["botbench", "solve", str(path), "--solver", solver, "--seed", str(SEED)]
    return f"{report}\nThe input is saved. To run it again:\n  {shlex.join(again)}\n"
