"""The code behind a contender: to tell when it is edited, and to take it to another machine.

Our own code can be followed in full. A plug-in may depend on anything, so its fingerprint is
never reason enough to reuse a run.
"""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import cloudpickle

from botbench.experiments.results.records import digest
from botbench.formats.files import read_bytes
from botbench.planning.backends.command import read_recipe
from botbench.planning.budget import SolverWorker
from botbench.planning.kinds import KINDS
from botbench.planning.plugins import Plugin, installed
from botbench.planning.registry import GROUP

PACKAGE = Path(__file__).parents[2]
_LARGEST_PROGRAM = 16 * 2**20
"""A larger planner is not copied."""
_OWN_IMPORT = re.compile(r"^ *from (botbench[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def own_code(*folders: str) -> str:
    """A digest of these folders of botbench."""
    files = (file for folder in folders for file in sorted((PACKAGE / folder).rglob("*.py")))
    return digest(*map(_content, files))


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
    if not isinstance(plugin.target, str):
        file = plugin.defining_file  # A class that can be imported is pickled by name alone.
        return digest(cloudpickle.dumps(plugin.target), file and read_bytes(file))
    if not plugin.is_built_in:
        return plugin.target
    # `auto` loads the default solvers by name, which no import shows.
    is_auto = plugin.target == installed(GROUP).get("auto")
    defaults = [kind.default_solver for kind in KINDS.values() if is_auto]
    modules = [name.partition(":")[0] for name in (plugin.target, *defaults)]
    files = [file for module in (*modules, SolverWorker.__module__) for file in _own_files(module)]
    for file in files:
        files += [each for each in _own_imports(file) if each not in files]
    return digest(plugin.target, *map(_content, sorted(files)))


def _own_files(module: str, names: Iterable[str] = ()) -> list[Path]:
    """A module of ours, with those of the names in it that are modules too."""
    place = PACKAGE.parent.joinpath(*module.split("."))
    stems = [place, *(place / name for name in names if place.is_dir())]
    files = [file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")]
    return [file for file in files if file.is_file()]


@cache
def _own_imports(file: Path) -> set[Path]:
    """With the PDDL domains beside it. Parsing every file would take ten times as long."""
    found = set(file.parent.glob("*.pddl"))
    for module, names in _OWN_IMPORT.findall(_content(file).decode()):
        found.update(_own_files(module, re.findall(r"\w+", names)))
    return found


@cache
def _content(file: Path) -> bytes:
    return file.read_bytes()


def _files_of(file: Path) -> set[Path]:
    """The file with what it imports or names from its own folder, and so on."""
    found, waiting = set(), [file]
    while waiting:
        path = waiting.pop()
        if path not in found and path.is_file() and os.access(path, os.R_OK):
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
