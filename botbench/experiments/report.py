"""`report.html`, with its charts and tables, from the stored results of one or more folders."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from botbench.core.errors import InputError
from botbench.experiments.reporting import charts
from botbench.experiments.reporting.charts import Chart
from botbench.experiments.reporting.sections import Pair, Section, runs_of, sections_of, with_totals
from botbench.experiments.reporting.tables import Table, write_csv
from botbench.experiments.results.columns import duration
from botbench.experiments.results.comparison import Comparison, grouped
from botbench.experiments.results.merging import StoredExperiment, merged, read_experiments
from botbench.experiments.results.records import REFERENCES, BotRun, SolverRun, digest
from botbench.experiments.results.scores import Tournament
from botbench.experiments.results.store import FILE_NAME, Store, open_store
from botbench.formats.files import AnyPath, check_folder, read_bytes, write_text
from botbench.sim.observer import file_stems

SPARE_FOLDER = Path("report")
"""Where a report goes that cannot go beside its results."""

_HERE = Path(__file__).parent
_SCORES = ("solved", "proved", "quality", "agile", "deepest")


@dataclass(frozen=True)
class Report:
    """The files of a report, and the rankings that it shows."""

    page: Path
    charts: list[Path]
    """PNG files, the latest experiment's first. Each has a PDF beside it."""
    tables: list[Path]
    """The CSV files of the runs and the ranks."""
    results: list[Comparison | Tournament]


def report(
    folder: AnyPath | Sequence[AnyPath],
    *more: AnyPath,
    out: AnyPath | None = None,
    pair: tuple[str, str] | None = None,
) -> Report:
    """Build one report from what the folders have stored, also while an experiment is running.

    It goes to `out`, or else into the folder itself, or to `report/` if there are several folders
    or that one is read-only. `pair` names the two solvers of the scatter charts.
    """
    given: list[Any] = [*folder, *more] if isinstance(folder, list | tuple) else [folder, *more]
    if not given:
        raise InputError("give at least one folder")
    folders = {}
    for each in given:
        if not Path(each, FILE_NAME).is_file():
            raise InputError(
                f"{each}: no {FILE_NAME} there; give the --out folder of an experiment"
            )
        with open_store(each, read_only=True) as store:
            folders[Path(each).resolve()] = read_experiments(store)
    target = Path(out or (_beside(Path(given[0])) if len(folders) == 1 else SPARE_FOLDER))
    if len(folders) > 1 and target.resolve() in folders:
        raise InputError(f"{target}: merged folders stay unchanged; give --out another folder")
    return _write(merged(folders, target.resolve()), target, pair)


def write_report(store: Store, folder: Path) -> Report:
    return _write(read_experiments(store), folder, None)


def _beside(folder: Path) -> Path:
    try:
        check_folder(folder)
    except InputError:
        return SPARE_FOLDER
    return folder


def _write(experiments: list[StoredExperiment], folder: Path, pair: Pair) -> Report:
    check_folder(folder)
    runs = {stored.experiment.id: runs_of(stored) for stored in experiments}
    sections = with_totals(
        [s for each in experiments for s in sections_of(each, runs[each.experiment.id], pair)], pair
    )
    if not sections:
        raise InputError("no run has been stored yet")
    _check_pair(pair, sections)
    tables = [*_write_runs(sections, runs, folder), *_write_ranks(sections, folder)]
    page, drawn, results = folder / "report.html", [], []
    for section in sections:
        _write_failed_episodes(section, folder)
        for table in (part for part in section.parts if isinstance(part, Table) and part.rows):
            stem = folder / "tables" / f"{section.label}-{table.name}"
            write_csv(stem.with_suffix(".csv"), table.headers, table.rows)
            write_text(stem.with_suffix(".tex"), table.as_latex())
        own = [_drawn(part, section, folder) for part in section.parts if isinstance(part, Chart)]
        drawn += own
        if section.stored:
            results.append(replace(section.summary, report=page, chart=own[0]))
    write_text(page, _render(sections, tables, folder))
    return Report(page, drawn, tables, results)


def _check_pair(pair: Pair, sections: list[Section]) -> None:
    groups = [
        [standing.solver.name for standing in section.summary.ranked]
        for section in sections
        if isinstance(section.summary, Comparison)
    ]
    if pair and not any(set(pair) <= set(names) for names in groups):
        known = ", ".join(dict.fromkeys(name for names in groups for name in names))
        raise InputError(f"no ranking has both {' and '.join(pair)}; the solvers are: {known}")


def _write_runs(sections: list[Section], runs: dict[str, Any], folder: Path) -> Iterator[Path]:
    """A row for each run, in a file for each kind of experiment."""
    experiments = grouped((each for each in sections if each.stored), lambda s: s.experiment.id)
    for kind, group in grouped(experiments.values(), lambda own: own[0].experiment.kind).items():
        fields = (SolverRun if kind == "compare" else BotRun).field_names()
        fields = [name for name in fields if name != "stats"]
        depth = ["depth"] if kind == "compare" else []
        headers = [*fields, *depth, "version", "host", "experiment", "conditions"]
        rows = (row for own in group for row in _rows(own, runs[own[0].experiment.id], fields))
        write_csv(path := folder / f"{kind}.csv", headers, rows)
        yield path


def _rows(sections: list[Section], runs: list[Any], fields: list[str]) -> Iterator[list[Any]]:
    stored, experiment = sections[0].stored, sections[0].experiment
    assert stored
    comparisons = [each.summary for each in sections if isinstance(each.summary, Comparison)]
    depths = {place: best.detours for each in comparisons for place, best in each.best.items()}
    versions = {each.name: each.version for each in stored.contenders}
    conditions = json.dumps({"levels": experiment.levels} | experiment.conditions)
    values = attrgetter(*fields)
    for run, (name, _, machine, _) in zip(runs, stored.runs, strict=True):
        if name not in REFERENCES:
            depth = [depths.get(run.place)] if comparisons else []
            host = stored.machines[machine].get("host")
            yield [*values(run), *depth, versions[name], host, experiment.id, conditions]


def _write_ranks(sections: list[Section], folder: Path) -> Iterator[Path]:
    solvers: list[list[Any]] = []
    bots: list[list[Any]] = []
    for section in sections:
        summary, levels = section.summary, section.experiment.levels
        if isinstance(summary, Comparison):
            for each in summary.ranked:
                place = section.id, each.solver.name, each.rank, len(summary.places)
                solvers.append([*place, *attrgetter(*_SCORES)(each), each.solver.scope, levels])
        else:
            bots += (
                [section.id, each.bot.name, each.rank, each.score and each.score.value, levels]
                for each in summary.standings
            )
    for name, headers, rows in (
        ("scores.csv", ["solver", "rank", "instances", *_SCORES, "scope", "family"], solvers),
        ("ranking.csv", ["bot", "rank", "score", "kind"], bots),
    ):
        if rows:
            write_csv(folder / name, ["experiment", *headers], rows)
            yield folder / name


def _write_failed_episodes(section: Section, folder: Path) -> None:
    if isinstance(section.summary, Tournament):
        standings = section.summary.standings
        stems = file_stems(standing.bot.name.rpartition(".py:")[2] for standing in standings)
        for stem, standing in zip(stems, standings, strict=True):
            for run in standing.runs:
                if run.observed:
                    name = f"{section.label}-{stem}-{run.seed}.csv"
                    write_text(folder / "failed-episodes" / name, run.observed)


def _drawn(chart: Chart, section: Section, folder: Path) -> Path:
    """A chart carries a stamp of what it shows, so that it is only drawn when that changes."""
    png = folder / "charts" / f"{section.label}-{chart.name}.png"
    stamp = digest(section.stamp, *map(read_bytes, sorted(_HERE.glob("re*/*.py"))))
    if not (
        png.is_file() and png.with_suffix(".pdf").is_file() and stamp.encode() in read_bytes(png)
    ):
        charts.save_chart(chart, png, stamp)
    return png


def _render(sections: list[Section], files: list[Path], folder: Path) -> str:
    environment = Environment(
        loader=PackageLoader("botbench.experiments.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["duration"] = duration
    environment.filters["embedded"] = lambda name: _base64(read_bytes(folder / name))
    script = (_HERE / "reporting/templates/report.js").read_text("utf-8")
    page = environment.get_template("report.html").render(
        sections=sections,
        files=files,
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )
    # A solver's message may hold half of a surrogate pair, which no file can.
    return page.encode(errors="replace").decode()


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
