"""From a bot's name, file or folder to a bot with a planner that is ready to think."""

import inspect
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

from botbench.adapters.planner import Planner
from botbench.core.errors import InputError
from botbench.formats.files import read_bytes
from botbench.planning import plugins
from botbench.planning.kinds import KINDS
from botbench.planning.plugins import Plugin
from botbench.sim.protocol import Bot

GROUP = "botbench.bots"
METHODS = ("start", "act")
_IMPORTED = re.compile(rb"^\s*(?:from\s+\.?(\w+)|import\s+([\w, ]+))", re.MULTILINE)


def find_bot(name: Any) -> Plugin:
    """A Python file with no class named, or a program's TOML file, has an empty target."""
    name = os.fspath(name) if isinstance(name, os.PathLike) else name
    if isinstance(name, str):
        base, options = plugins.split_options(name)
        if base.endswith((".py", ".toml")):
            return Plugin(name, "", options, plugins.existing_file(base))
    return plugins.find(name, GROUP)


def find_bots(names: Any) -> list[Plugin]:
    """One bot or several, where a folder stands for each submission in it."""
    found: list[Plugin] = []
    for name in plugins.as_list(names):
        found += _submissions(Path(name)) if is_folder(name) else [find_bot(name)]
    return found


def is_folder(name: Any) -> bool:
    """An installed bot's name wins over a folder that happens to have it."""
    if not isinstance(name, str | os.PathLike) or name in ("", *plugins.installed(GROUP)):
        return False
    return os.path.isdir(Path(name).expanduser())  # noqa: PTH112 (a name may be too long a path)


def is_program(plugin: Plugin) -> bool:
    return plugin.file is not None and plugin.file.suffix == ".toml"


def short_name(plugin: Plugin) -> str:
    """Its class; or else its file's stem, or for `bot.py` and `bot.toml` their folder's name."""
    if plugin.file and not plugin.target:
        return plugin.file.parent.name if plugin.file.stem == "bot" else plugin.file.stem
    return plugin.name.rpartition(".py:")[2]


def imported(plugin: Plugin) -> Plugin:
    """With its class as the target, so that its file runs only once."""
    if is_program(plugin):
        raise InputError(f"{plugin.name} is a program; only `run` and `tournament` start those")
    if plugin.file and not plugin.target:
        return replace(plugin, target=_bot_class(plugins.import_file(plugin.file), plugin.file))
    loaded = plugin.load()
    for method in METHODS:
        if not callable(getattr(loaded, method, None)):
            raise InputError(f"{plugin.name}: a bot needs a method named {method}")
    return replace(plugin, target=loaded)


def kinds_to_plan(bot: Any, default: Iterable[str] = KINDS) -> tuple[str, ...]:
    """The kinds of problem that a bot's class will ask for: none if it takes no planner."""
    takes_planner = isinstance(bot, type) and "planner" in plugins.option_names(bot)
    return tuple(getattr(bot, "kinds", default)) if takes_planner else ()


@contextmanager
def load_bot(name: Any, solver: Any = "auto") -> Iterator[Bot]:
    """The bot in this process, with no supervision."""
    plugin = imported(find_bot(name))
    with Planner(solver) as planner:
        for kind in kinds_to_plan(plugin.target):
            planner.warm_up(kind)
        yield plugin.build(planner=planner)


def _submissions(folder: Path) -> list[Plugin]:
    """Whatever may be a submission is entered, so that a faulty one shows and is not lost."""
    try:
        paths = sorted(
            p for p in folder.expanduser().iterdir() if not p.name.startswith(("_", "."))
        )
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    sources = {path: _source(path) for path in paths if path.suffix in (".py", ".toml")}
    words = (b" ".join(match) for text in sources.values() for match in _IMPORTED.findall(text))
    helpers = set(re.findall(r"\w+", b" ".join(words).decode()))
    files = []
    for path in paths:
        if inside := [file for file in (path / "bot.py", path / "bot.toml") if file.is_file()]:
            files.append(inside[-1])
        elif path.is_dir():
            if path.name not in helpers and any(path.rglob("*.py")):
                files.append(path / "bot.py")
        elif path.suffix == ".toml":
            if path.stem == "bot" or re.search(rb"(?m)^\s*command\b", sources[path]):
                files.append(path)
        elif path.suffix == ".py" and (path.stem not in helpers or b"def act(" in sources[path]):
            files.append(path)
    if not files:
        raise InputError(f"{folder}: no Python file here, and no subfolder with a bot.py")
    root = folder.expanduser()
    return [Plugin(str(PurePath(folder, f.relative_to(root))), "", {}, f.resolve()) for f in files]


def _source(path: Path) -> bytes:
    with suppress(InputError):  # Its own episodes will say why.
        return read_bytes(path)
    return b""


def _bot_class(module: ModuleType, file: Path) -> type:
    """Of several, the one that is defined here and is no other's base, or the one called Bot."""
    bots = {
        member
        for member in vars(module).values()
        if isinstance(member, type)
        and all(callable(getattr(member, method, None)) for method in METHODS)
        and not (inspect.isabstract(member) or member.__module__.startswith("botbench."))
    }
    bots = {bot for bot in bots if bot.__module__ == module.__name__} or bots
    bots -= {base for bot in bots for base in bot.__mro__[1:]}
    bots = {bot for bot in bots if bot.__name__ == "Bot"} or bots
    if not bots:
        raise InputError(f"{file}: no class here has the methods start and act")
    if len(bots) > 1:
        names = sorted(bot.__name__ for bot in bots)
        raise InputError(
            f"{file}: it has several bots, {', '.join(names)}; "
            f"call one of them Bot, or name it as in {file.name}:{names[0]}"
        )
    return bots.pop()
