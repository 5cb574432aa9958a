"""`botbench solve` and `botbench validate`."""

import textwrap
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from botbench.cli import options
from botbench.cli.output import print_json

if TYPE_CHECKING:
    from botbench.planning.result import Result

_SHOWN_PLAN_LENGTH = 400


def solve(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", show_default=False)],
    solvers: Annotated[
        list[str] | None,
        typer.Option("--solver", metavar="NAME", help=f"{options.SOLVER_HELP} May be repeated."),
    ] = None,
    budget: options.Budget = 2.0,
    graph: options.Graph = "contracted",
    seed: options.Seed = 0,
    memory: options.Memory = 4096,
    as_json: options.Json = False,
) -> None:
    """Solve levels, problem files, TSPLIB files or distance matrices, by default with auto."""
    from botbench.planning.budget import SolverWorker, check_budget

    check_budget(budget)
    failed = False
    with ExitStack() as stack:
        workers = [stack.enter_context(SolverWorker(name, memory)) for name in solvers or ["auto"]]
        # Imported only now, so that this process and the workers load side by side.
        from botbench.api.solve import solve_with_each

        for worker in workers[1:]:
            _ = worker.info  # None may still be loading while another is timed.
        for file in files:
            for result in solve_with_each(file, workers, budget, graph, seed):
                failed |= result.status.is_fault
                if as_json:
                    print_json({key: each for key, each in vars(result).items() if key != "output"})
                else:
                    print(_summary(result), flush=True)
    raise typer.Exit(int(failed))


def _summary(result: "Result") -> str:
    facts = [str(result.status)]
    if result.cost is not None:
        facts.append(f"cost {result.cost}")
    if result.bound is not None and result.status != "optimal":
        facts.append(f"bound {result.bound}")
    if result.detours is not None:
        facts.append(f"{result.detours} detour{'s' * (result.detours != 1)}")
    lines = [f"{result.file}: {', '.join(facts)} ({result.solver}, {result.seconds:.3f} s)"]
    if result.message:
        lines.append(f"  {result.message}")
    if result.plan:
        steps = (" ".join(map(str, s)) if isinstance(s, list) else str(s) for s in result.plan)
        rest = " ... (--json gives all of it)"
        lines.append(
            "  plan: " + textwrap.shorten(", ".join(steps), _SHOWN_PLAN_LENGTH, placeholder=rest)
        )
    return "\n".join(lines)


def validate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Any file that solve takes.")],
    plan: Annotated[
        Path, typer.Argument(metavar="PLAN", help="A planner's plan file or log, JSON or a tour.")
    ],
    graph: Annotated[
        str | None, typer.Option(metavar="G", help="contracted or full; by default, either.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check a plan made elsewhere. Exits with 1 if it is not valid."""
    from botbench.api import validate as api

    verdict = api.validate(file, plan, graph=graph)
    if as_json:
        print_json({"file": str(file)} | vars(verdict))
    elif verdict:
        detours = "" if verdict.detours is None else f", detours {verdict.detours}"
        where = f", on the {verdict.graph} graph" if verdict.graph else ""
        print(f"{plan}: valid, cost {verdict.cost}{detours}{where}")
    else:
        print(f"{plan}: invalid: {verdict.message}")
    raise typer.Exit(int(not verdict))
