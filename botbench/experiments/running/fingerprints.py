"""The code behind a plug-in: to notice when it is edited, and to take it to another machine."""

import ast
import inspect
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import cloudpickle

from botbench.experiments.results.records import digest
from botbench.formats.files import read_bytes
from botbench.planning.backends.command import read_recipe
from botbench.planning.plugins import Plugin

PACKAGE = Path(__file__).parents[2]
_LARGEST_PROGRAM = 16 * 2**20
"""A larger planner is not copied. Its content still counts, through the solver's version."""


@cache
def own_code(*folders: str) -> str:
    """A digest of these folders of botbench."""
    return digest(*(_code_digest(PACKAGE / folder) for folder in folders))


def distinct(plugins: Iterable[Plugin]) -> list[Plugin]:
    """A name typed twice counts once. Two objects of one class get a number each."""
    kept: dict[str, Plugin] = {}
    for plugin in plugins:
        name, copies = plugin.name, 1
        while name in kept and not isinstance(plugin.target, str):
            copies += 1
            name = f"{plugin.name} {copies}"
        kept[name] = replace(plugin, name=name)
    return list(kept.values())


@dataclass(frozen=True)
class Snapshot:
    """A plug-in with its files as they were when the experiment began."""

    plugin: Plugin
    files: dict[str, bytes]
    """By their paths from the plug-in's folder."""
    fingerprint: str

    @classmethod
    def take(cls, plugin: Plugin) -> Self:
        files = {}
        if plugin.file:
            folder = plugin.file.parent
            paths = sorted(_files_of(plugin.file))
            files = {path.relative_to(folder).as_posix(): read_bytes(path) for path in paths}
        code = _target_digest(plugin)
        fingerprint = digest(plugin.name, plugin.options, code, list(files), *files.values())
        return cls(plugin, files, fingerprint)

    def placed(self, spare_folder: Path) -> Plugin:
        """The plug-in where it lies, or a copy if it was edited or is not on this machine."""
        file = self.plugin.file
        if file is None or self._lies_in(file.parent):
            return self.plugin
        folder = spare_folder / self.fingerprint
        if not folder.exists():
            for name, content in self.files.items():
                (folder / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
                (folder / name).chmod(0o700)  # A planner's program is among them.
        return replace(self.plugin, file=folder / file.name)

    def _lies_in(self, folder: Path) -> bool:
        try:
            return all((folder / name).read_bytes() == old for name, old in self.files.items())
        except OSError:
            return False


def _target_digest(plugin: Plugin) -> str:
    target = plugin.target
    if plugin.is_built_in:
        return digest(target, own_code("core", "pddl", "planning"))
    if not isinstance(target, str):
        return digest(cloudpickle.dumps(target), _class_source(target))
    if plugin.file:
        return target
    package = find_spec(target.partition(":")[0].partition(".")[0])
    if package is None:
        return target
    places = package.submodule_search_locations or [str(package.origin)]
    return digest(target, [_code_digest(Path(place)) for place in places])


def _class_source(target: Any) -> str:
    """A class that can be imported is pickled by name alone, which would hide an edit."""
    try:
        file = Path(inspect.getfile(target if isinstance(target, type) else type(target)))
    except (TypeError, OSError):
        return ""
    return digest([_code_digest(path) for path in sorted(_files_of(file))])


def _code_digest(place: Path) -> str:
    paths = [*place.rglob("*.py"), *place.rglob("*.pddl")] if place.is_dir() else [place]
    return digest(*(path.read_bytes() for path in sorted(paths) if path.is_file()))


def _files_of(file: Path) -> set[Path]:
    """The file with what it imports or names from its own folder, and so on."""
    found, waiting = set(), [file]
    while waiting:
        path = waiting.pop()
        if path not in found and path.is_file():
            found.add(path)
            # A file that cannot be parsed is reported when it is loaded.
            with suppress(SyntaxError, ValueError, OSError):
                if path.suffix == ".py":
                    waiting.extend(_imported(path, file.parent))
                elif path == file:
                    waiting.extend(_named_in_command(path))
    return found


def _imported(file: Path, folder: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(read_bytes(file))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            names = [module] if module else [alias.name for alias in node.names]
            for top in {name.partition(".")[0] for name in names} - {"botbench"}:
                yield folder / f"{top}.py"
                yield from (folder / top).rglob("*.py")


def _named_in_command(file: Path) -> Iterator[Path]:
    for word in read_recipe(file).command:
        path = file.parent / word.replace("{here}", ".")
        is_inside = path.is_relative_to(file.parent) and ".." not in path.parts
        if is_inside and os.path.isfile(path) and path.stat().st_size <= _LARGEST_PROGRAM:  # noqa: PTH113
            yield path
