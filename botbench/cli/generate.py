"""`botbench generate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from botbench.cli import options
from botbench.cli.output import print_json
from botbench.core.level_kinds import LEVEL_KINDS

_OUT_HELP = "A .json, .t3d or .png file, or a folder for files with the game's names."


def command(
    kind: Annotated[str, Argument(metavar="KIND", help=", ".join(LEVEL_KINDS))],
    out: Annotated[str, Option("--out", metavar="PATH", help=_OUT_HELP)],
    configs: options.Configs = None,
    assignments: options.Settings = None,
    seed: options.Seed = 0,
    count: Annotated[
        int, Option("-n", "--count", metavar="COUNT", help="How many, on consecutive seeds.")
    ] = 1,
    file_format: Annotated[
        str | None,
        Option("--format", metavar="F", help="For a folder: t3d (the default), json or png."),
    ] = None,
    solver: options.Solver = "auto",
    templates: Annotated[
        Path | None,
        Option("--templates", metavar="DIR", help="T3D templates that replace or add to ours."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Generate levels as JSON, as T3D for UnrealEd, or as pictures."""
    from botbench.api.generate import generate_batch
    from botbench.formats.settings import read_settings

    batch = generate_batch(
        kind,
        read_settings(configs, assignments),
        seed,
        count=count,
        out=out,
        file_format=file_format,
        solver=solver,
        templates=templates,
    )
    for path, level in batch:
        facts: dict[str, Any] = {"file": str(path), "kind": level.kind, "seed": level.seed}
        facts |= {"nav_points": len(level.nav.points), "medkits": level.medkits}
        for name in ("status", "cost", "detours"):
            facts[name] = getattr(level.certificate, name, None)
        if as_json:
            print_json(facts)
        else:
            print(_summary(facts), flush=True)


def _summary(facts: dict[str, Any]) -> str:
    line = "{file}: {kind}, seed {seed}, nav points {nav_points}, medkits {medkits}"
    if facts["status"]:
        line += "; {status}"
    if facts["cost"] is not None:
        line += ", cost {cost}, detours {detours}"
    return line.format(**facts)
