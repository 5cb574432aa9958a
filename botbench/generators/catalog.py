"""Make a level of any kind from its name."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from botbench.core.errors import InputError
from botbench.core.level import Level
from botbench.core.level_kinds import level_kind
from botbench.core.limits import as_seed
from botbench.formats.settings import Configs, read_settings
from botbench.generators.parameters import CommonParameters, parse_parameters


def make_level(
    kind: str,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    *,
    configs: Configs = (),
    solver: str | None = "auto",
) -> Level:
    """`settings` override the files. `solver` certifies a level with flags, unless it is None."""
    level = build_level(kind, level_parameters(kind, settings, configs), seed)
    if solver is None or not level.flags:
        return level
    from botbench.adapters.certificate import certify

    return certify(level, solver)


def level_parameters(
    kind: str, settings: Mapping[str, Any] | None = None, configs: Configs = ()
) -> CommonParameters:
    """Check the settings without building anything."""
    if not isinstance(settings, Mapping | None):
        raise InputError(f"the settings must be a dict of keys and values, not {settings!r:.60}")
    model, _ = _generator(kind)
    return parse_parameters(model, read_settings(configs), settings or {})


def build_level(kind: str, parameters: CommonParameters, seed: int) -> Level:
    _, generate = _generator(kind)
    return generate(parameters, as_seed(seed))


def _generator(kind: str) -> tuple[type[CommonParameters], Callable[[Any, int], Level]]:
    """Generators load on first use, because those that call a planner are slow to import."""
    entry = level_kind(kind)
    name, function = entry.generator.split(":")
    module = import_module(f"botbench.generators.{name}")
    return getattr(module, entry.parameters), getattr(module, function)
