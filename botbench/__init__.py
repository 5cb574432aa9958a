"""A planning core for game bots, and the benchmark that compares its solvers.

Names load on first use, so that a command pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "core.errors",
    "DetourProblem": "core.detour",
    "TourProblem": "core.tour",
    "KnownMap": "core.known_map",
    "Level": "core.level",
    "load_level": "formats.levels",
    "save_level": "formats.levels",
    "SurvivalProblem": "core.survival",
    "save_problem": "planning.kinds",
    "Answer": "planning.protocol",
    "Deadline": "planning.protocol",
    "Result": "planning.result",
    "SolverWorker": "planning.budget",
    "solvers": "planning.registry",
    "Move": "sim.protocol",
    "Jump": "sim.protocol",
    "Stop": "sim.protocol",
    "Respawn": "sim.protocol",
    "Observation": "sim.protocol",
    "Planner": "adapters.planner",
    "serve": "ut2004.server",
    "connect": "ut2004.client",
    "observe": "ut2004.observer",
    "Progress": "experiments.progress",
    "compare": "experiments.compare",
    "run": "experiments.run",
    "tournament": "experiments.tournament",
    "report": "experiments.report",
    "check_solver": "testing.conformance",
    "export_pddl": "api.export_pddl",
    "generate": "api.generate",
    "generate_batch": "api.generate",
    "load_problem": "adapters.sources",
    "solve": "api.solve",
    "validate": "api.validate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'botbench' has no attribute {name!r}")
    return getattr(import_module(f"botbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
