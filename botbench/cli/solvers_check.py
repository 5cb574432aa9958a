"""`botbench solvers check`."""

from typing import Annotated

from typer import Argument

from botbench.cli import options
from botbench.cli.output import print_json, print_table
from botbench.core.errors import Failure


def command(
    name: Annotated[str, Argument(metavar="NAME", help=options.SOLVER_HELP)],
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
