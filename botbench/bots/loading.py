"""From a bot's name to a bot with a planner that is ready to think."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from botbench.adapters.planner import Planner
from botbench.core.errors import InputError
from botbench.planning.kinds import KINDS
from botbench.planning.plugins import Plugin, find, option_names
from botbench.sim.protocol import Bot


def find_bot(name: Any) -> Plugin:
    return find(name, "botbench.bots")


def kinds_to_plan(plugin: Plugin, default: Iterable[str] = KINDS) -> tuple[str, ...]:
    """The kinds of problem that the bot will ask its planner for: none if it takes no planner."""
    loaded = plugin.load()
    for method in ("start", "act"):
        if not callable(getattr(loaded, method, None)):
            raise InputError(f"{plugin.name}: a bot needs a method named {method}")
    if isinstance(loaded, type) and "planner" in option_names(loaded):
        return tuple(getattr(loaded, "kinds", default))
    return ()


def short_name(plugin: Plugin) -> str:
    """Without the path of its file."""
    return plugin.name.rpartition(".py:")[2]


@contextmanager
def load_bot(name: Any, solver: Any = "auto") -> Iterator[Bot]:
    """The bot in this process, with no supervision."""
    plugin = find_bot(name)
    with Planner(solver) as planner:
        for kind in kinds_to_plan(plugin):
            planner.warm_up(kind)
        yield plugin.build(planner=planner)
