"""Generate levels, and save them as JSON, as T3D or as pictures."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from botbench.core.errors import InputError, did_you_mean
from botbench.core.level import Level
from botbench.core.level_kinds import level_kind
from botbench.core.limits import MAX_CITIES
from botbench.formats.files import AnyPath, check_folder
from botbench.formats.levels import save_level
from botbench.formats.settings import Configs
from botbench.generators.catalog import make_level
from botbench.planning.registry import resolve

FORMATS = ("json", "t3d", "png")
MAX_BATCH = 10_000


def generate(
    kind: str,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    *,
    configs: Configs = (),
    out: AnyPath | None = None,
    file_format: str | None = None,
    solver: Any = "auto",
    templates: AnyPath | None = None,
) -> Level:
    """Make one level, and save it if `out` names a file or a folder.

    `settings` override the parameter files in `configs`. `solver` finds the certificate of a
    level with flags, and the tour on the picture of a maze; with None there is neither.
    """
    path = None if out is None else _path_for(kind, out, file_format)
    if templates is not None and (path is None or path.suffix.lower() != ".t3d"):
        raise InputError("templates apply only when a .t3d file is written")
    check_folder(path and path.parent)
    if solver is not None:
        resolve(solver)  # A misspelt name is an error even where no plan is needed.
    level = make_level(kind, settings, seed, configs=configs, solver=solver)
    if path:
        _save(level, path, solver, templates)
    return level


def generate_batch(
    kind: str,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    *,
    count: int,
    out: AnyPath,
    file_format: str | None = None,
    **options: Any,
) -> Iterator[tuple[Path, Level]]:
    """Save and yield levels of consecutive seeds. If there are several, names end in the seed."""
    if not 1 <= count <= MAX_BATCH:
        raise InputError(f"the number of levels must be from 1 to {MAX_BATCH:,}, not {count}")
    named = _path_for(kind, out, file_format)
    for each in range(seed, seed + count):
        path = named.with_stem(f"{named.stem}-{each}") if count > 1 else named
        yield path, generate(kind, settings, each, out=path, **options)


def _path_for(kind: str, out: AnyPath, file_format: str | None) -> Path:
    path, wanted = Path(out), (file_format or "").lower().lstrip(".")
    if wanted and wanted not in FORMATS:
        raise InputError(f"unknown format {file_format!r}; {did_you_mean(wanted, FORMATS)}")
    # Unlike Path.is_dir, this does not raise for a name that is too long.
    exists_as_folder = os.path.isdir(path)  # noqa: PTH112
    if exists_as_folder or not path.suffix or os.fspath(out).endswith(("/", os.sep)):
        game = "CTF" if level_kind(kind).has_flags else "DM"
        return path / f"{game}-{kind.capitalize()}Map.{wanted or 't3d'}"
    suffix = path.suffix.lower()[1:]
    if suffix not in FORMATS:
        raise InputError(f"{out}: the name must end in .json, .t3d or .png, or in / for a folder")
    if wanted and wanted != suffix:
        raise InputError(f"{out}: the name does not match the format {wanted}")
    return path


def _save(level: Level, path: Path, solver: Any, templates: AnyPath | None) -> None:
    suffix = path.suffix.lower()
    if suffix == ".json":
        save_level(level, path)
    elif suffix == ".t3d":
        from botbench.ut2004.t3d import export_t3d

        export_t3d(level, path, templates)
    else:
        _draw(level, path, solver)


def _draw(level: Level, path: Path, solver: Any) -> None:
    """With the certificate's plan on it, or a tour of a maze's medkits."""
    from botbench.adapters.planner import Planner
    from botbench.adapters.route import positions
    from botbench.adapters.tasks import level_task
    from botbench.draw.level import draw_level

    wants_tour = solver is not None and level.kind == "maze" and 1 < level.medkits <= MAX_CITIES
    if not (level.certificate or wants_tour):
        draw_level(level, path)
        return
    task = level_task(level)
    found: Any = level.certificate
    if found is None:
        with Planner(solver) as planner:
            found = planner.answer(task.problem)
    route, note = None, f"no plan ({found.status})"
    if found.plan:
        route, note = (
            positions(task.route(found.plan)),
            f"{found.status} plan of cost {found.cost:,}",
        )
    if found.detours is not None:
        note += f" with {found.detours:,} detour{'s' * (found.detours != 1)}"
    draw_level(level, path, route, note)
