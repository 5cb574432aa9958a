"""One episode, with the observer's tables and charts."""

from typing import Any

from botbench.bots.loading import is_folder
from botbench.core.level import Level
from botbench.core.limits import as_seed
from botbench.core.rules import DECISION_SECONDS
from botbench.experiments.episodes.bot_worker import PATIENCE_SECONDS, BotWorker
from botbench.formats.files import AnyPath, check_folder
from botbench.formats.levels import load_level
from botbench.supervisor.worker import DEFAULT_MEMORY_MB


def run(
    level: Level | AnyPath,
    bot: Any,
    seconds: float | None = None,
    seed: int = 0,
    out: AnyPath | None = None,
    *,
    solver: Any = "auto",
    interval: float = DECISION_SECONDS,
    memory_mb: int = DEFAULT_MEMORY_MB,
    patience: float = PATIENCE_SECONDS,
    debug: bool = False,
) -> Any:
    """The `Outcome` of a bot, given by name or class; for a list of bots, a list of outcomes.

    By default the episode lasts as long as the thesis's experiment on that kind of level.
    """
    check_folder(out)
    seed = as_seed(seed)
    with BotWorker(bot, solver, memory_mb, patience=patience, debug=debug) as worker:
        level = level if isinstance(level, Level) else load_level(level)
        outcomes = worker.play_all(level, seconds, seed, out, interval)
    return outcomes if isinstance(bot, list | tuple) or is_folder(bot) else outcomes[0]
