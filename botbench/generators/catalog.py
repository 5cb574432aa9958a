"""Every kind of level by name."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, get_args

from botbench.core.errors import InputError, did_you_mean
from botbench.core.level import Level, LevelKind
from botbench.core.seeds import as_seed
from botbench.formats.settings import Configs, read_settings
from botbench.generators.parameters import CommonParameters, parse_parameters

__all__ = ["KINDS", "build_level", "level_parameters", "make_level", "read_settings"]

KINDS: tuple[str, ...] = get_args(LevelKind)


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
    model = _part(kind, f"{kind.capitalize()}Parameters")
    return parse_parameters(model, read_settings(configs), settings or {})


def build_level(kind: str, parameters: CommonParameters, seed: int) -> Level:
    return _part(kind, f"{kind}_level")(parameters, as_seed(seed))


def _part(kind: str, name: str) -> Any:
    """Generators load on first use, because those that call a planner are slow to import."""
    if kind not in KINDS:
        raise InputError(f"unknown kind of level {kind!r}; {did_you_mean(kind, KINDS)}")
    return getattr(import_module(f"botbench.generators.{kind}"), name)
