"""From a typed name, such as `labels` or `my.py:Mine[depth=3]`, to a solver, bot or family."""

import inspect
import json
import pkgutil
import re
import site
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from botbench.core.errors import InputError, did_you_mean
from botbench.formats.files import naming, read_bytes

_NAME_AND_OPTIONS = re.compile(r"(.*?)(?:\[([^/\\=\]]*(?:=.*)?)\])?", re.DOTALL)
_TRUTH = {"true": True, "false": False, "none": None}


@dataclass(frozen=True)
class Plugin:
    """A recipe that can be sent to a worker. Nothing is imported until it is loaded."""

    name: str
    target: Any
    """`module:Class`, a class's name in the Python `file`, or a class or instance itself."""
    options: dict[str, Any] = field(default_factory=dict)
    file: Path | None = None

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.target, str) and self.target.startswith("botbench.")

    @property
    def is_ours(self) -> bool:
        """Built in, and not steered by a user's file."""
        return self.is_built_in and self.file is None

    @property
    def defining_file(self) -> Path | None:
        """Of a class or an instance from Python, unless the running script defines it."""
        module = getattr(self.target, "__module__", "__main__")
        file = module != "__main__" and getattr(sys.modules.get(module), "__file__", None)
        return Path(file) if file and Path(file).is_file() else None

    @property
    def address(self) -> str | None:
        """A name that finds it from any folder. An instance made in Python has none."""
        if not isinstance(self.target, str):
            name, file = getattr(self.target, "__qualname__", ""), self.defining_file
            return f"{file}:{name}" if file and name.isidentifier() else None
        if self.file is None:
            return self.name
        base = split_options(self.name)[0]
        named_class = f":{self.target}" if self.target and self.file.suffix == ".py" else ""
        return f"{self.file}{named_class}{self.name.strip().removeprefix(base)}"

    def load(self) -> Any:
        if not isinstance(self.target, str):
            return self.target
        if self.file is None or self.file.suffix != ".py":
            return pkgutil.resolve_name(self.target)
        members = vars(import_file(self.file))
        classes = [name for name, member in members.items() if isinstance(member, type)]
        if self.target not in classes:
            hint = f"; {did_you_mean(self.target, classes)}" if classes else ""
            raise InputError(f"{self.file}: there is no class {self.target}{hint}")
        return members[self.target]

    def build(self, **offered: Any) -> Any:
        """Make an instance. Of the `offered` keywords it gets those that it asks for."""
        loaded = self.load()
        if not isinstance(loaded, type):
            return loaded
        if self.file and self.file.suffix != ".py":
            offered["file"] = self.file
        accepted = option_names(loaded)
        keywords = {key: value for key, value in offered.items() if key in accepted} | self.options
        try:
            inspect.signature(loaded).bind(**keywords)
        except TypeError as error:
            known = ", ".join(name for name in accepted if name not in offered) or "none"
            raise InputError(f"{self.name}: {error} (its options: {known})") from None
        with naming(self.name):
            return loaded(**keywords)


def option_names(plugin_class: type) -> tuple[str, ...]:
    parameters = inspect.signature(plugin_class).parameters.values()
    return tuple(p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL))


@cache
def installed(group: str) -> dict[str, str]:
    """The names and targets of the entry points in a group such as `botbench.solvers`."""
    return {point.name: point.value for point in entry_points(group=group)}


def find(name: Any, group: str, built_in: Iterable[str] = ()) -> Plugin:
    """A misspelt name is also held against the `built_in` ones, which are no plug-ins."""
    if isinstance(name, Plugin):
        return name
    if not isinstance(name, str):
        return Plugin(getattr(name, "__name__", type(name).__name__), name)
    base, options = split_options(name)
    path, _, class_name = base.rpartition(":")
    if path.endswith(".py"):
        return Plugin(name, class_name, options, existing_file(path))
    if base.endswith(".py"):
        raise InputError(f"{base}: name the class too, as in {base}:ClassName")
    if base not in installed(group):
        noun = group.removeprefix("botbench.").replace("ies", "y").removesuffix("s")
        hint = did_you_mean(base, [*built_in, *installed(group)])
        raise InputError(f"unknown {noun} {base!r}; {hint}")
    return Plugin(name, installed(group)[base], options)


def as_list(names: Any) -> list[Any]:
    """One solver or bot, or several."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def existing_file(path: str) -> Path:
    """The absolute path, since workers run in another folder."""
    file = Path(path).expanduser()
    read_bytes(file)
    return file.resolve()


def split_options(name: str) -> tuple[str, dict[str, Any]]:
    match = _NAME_AND_OPTIONS.fullmatch(name.strip())
    assert match
    options: dict[str, Any] = {}
    for pair in _outer_split(match[2] or ""):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals or key in options:
            raise InputError(f"{name}: give each option once, as in {match[1]}[key=value,other=2]")
        options[key] = _literal(value)
    return match[1], options


def _outer_split(text: str) -> list[str]:
    """Split at the commas outside brackets and quotes, so that `f(a,b)` stays one value."""
    parts, depth = [""], 0
    for token in re.findall(r'"[^"]*"|.', text, re.DOTALL):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return [part for part in parts if part.strip()]


def _literal(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return _TRUTH.get(text.lower(), text)


def import_file(file: Path) -> ModuleType:
    # Compiled afresh, because cached bytecode misses an edit made within the same second.
    try:
        code = compile(read_bytes(file), file, "exec")
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}") from None
    _add_to_path(file.parent)
    module = ModuleType(_module_name(file))
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(code, vars(module))
    return module


def _add_to_path(folder: Path) -> None:
    """Last, so that its files hide no library; but first if other files of the user's hide them."""
    libraries = (sys.prefix, sys.base_prefix, site.getusersitepackages())
    users = [each for each in sys.path if each != str(folder) and not each.startswith(libraries)]
    if any(PathFinder.find_spec(file.stem, users) for file in folder.glob("*.py")):
        sys.path.insert(0, str(folder))
    elif str(folder) not in sys.path:
        sys.path.append(str(folder))


class PrivateModules:
    """Within it, imports find a plug-in's own modules, and no other's of the same name."""

    def __init__(self, folder: Path) -> None:
        self._path = [str(folder), *sys.path]
        self._shared_folders = {Path(each).absolute() for each in sys.path} - {folder}
        self._modules: dict[str, ModuleType] = {}

    def __enter__(self) -> None:
        self._shared_path, sys.path = sys.path, self._path
        sys.modules.update(self._modules)
        self._count = len(sys.modules)

    def __exit__(self, *_: object) -> None:
        self._path, sys.path = sys.path, self._shared_path
        for name, module in sorted(list(sys.modules.items())[self._count :]):
            if name.partition(".")[0] in self._modules or self._is_own(name, module):
                self._modules[name] = module
        for name in self._modules:
            sys.modules.pop(name, None)

    def _is_own(self, name: str, module: ModuleType) -> bool:
        """Whether it is a top-level module or package from outside the shared folders."""
        if "." in name:
            return False
        # Not `getattr`: some libraries' modules make up any attribute that is asked for.
        members = getattr(module, "__dict__", {})
        place = next(iter(members.get("__path__", ())), members.get("__file__"))
        return place is not None and Path(place).absolute().parent not in self._shared_folders


def _module_name(file: Path) -> str:
    """Its own name, by which processes that it spawns can import it, unless that is taken."""
    found = PathFinder.find_spec(file.stem)
    is_free = found and found.origin == str(file) and file.stem not in sys.builtin_module_names
    return file.stem if is_free else f"botbench_plugin_{file.stem}"
