"""Which solvers there are, and what each says about itself."""

import os
from dataclasses import dataclass
from typing import Any

from botbench.core.errors import InputError, did_you_mean
from botbench.planning import plugins
from botbench.planning.plugins import Plugin
from botbench.planning.protocol import Scope

GROUP = "botbench.solvers"
_COMMAND_PLANNER = "botbench.planning.backends.command:CommandPlanner"


@dataclass(frozen=True)
class SolverInfo:
    name: str
    version: str = ""
    kinds: tuple[str, ...] = ()
    unavailable: str | None = None
    """Why it cannot run here, and what to install."""
    proves_optimality: bool = False
    scope: Scope = Scope.GENERAL
    specialised: bool = False
    options: tuple[str, ...] = ()


def resolve(name: Any) -> Plugin:
    """Take a name, `up:ENGINE`, `file.py:Class`, `planner.toml`, a class or an instance."""
    if isinstance(name, os.PathLike):
        name = os.fspath(name)
    if isinstance(name, str):
        base, options = plugins.split_options(name)
        if base.endswith(".toml"):
            return Plugin(name, _COMMAND_PLANNER, options, plugins.existing_file(base))
        if base.startswith("up:"):
            return Plugin(name, plugins.installed(GROUP)["up"], {"engine": base[3:]} | options)
    return plugins.find(name, GROUP)


def build(spec: Plugin) -> tuple[Any, SolverInfo]:
    """The solver and its description. If an import fails there is no solver, only the reason."""
    try:
        solver = spec.build()
        reason = solver.unavailable() if hasattr(solver, "unavailable") else None
    except ImportError as error:
        return None, SolverInfo(spec.name, unavailable=f"{error}; install the package that has it")
    kinds = getattr(solver, "kinds", None)
    if not isinstance(kinds, set | frozenset | list | tuple) or not hasattr(solver, "solve"):
        raise InputError(
            f'{spec.name}: a solver needs `kinds`, such as {{"detour", "tour"}}, '
            "and `solve(problem, deadline, seed)`"
        )
    version = "" if reason else getattr(solver, "version", "")
    scope = _scope(solver, spec.name)
    return solver, SolverInfo(
        name=spec.name,
        version=str(version() if callable(version) else version),
        kinds=tuple(sorted(map(str, kinds))),
        unavailable=str(reason) if reason else None,
        proves_optimality=bool(getattr(solver, "proves_optimality", False)),
        scope=scope,
        specialised=scope is Scope.SPECIALISED,
        options=plugins.option_names(type(solver)),
    )


def _scope(solver: Any, name: str) -> Scope:
    default = Scope.SPECIALISED if getattr(solver, "specialised", False) else Scope.GENERAL
    scope = getattr(solver, "scope", default)
    if scope not in list(Scope):
        raise InputError(f"{name}: unknown `scope` {scope!r}; {did_you_mean(str(scope), Scope)}")
    return Scope(scope)


def describe(spec: Plugin) -> SolverInfo:
    return build(spec)[1]


def solvers() -> list[SolverInfo]:
    """Every installed solver, with its version or the reason why it cannot run."""
    return [_describe_installed(name) for name in plugins.installed(GROUP)]


def _describe_installed(name: str) -> SolverInfo:
    try:
        return describe(resolve(name))
    except Exception as error:  # One broken package must not hide the others.
        return SolverInfo(name, unavailable=f"{type(error).__name__}: {error}")
