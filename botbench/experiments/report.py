"""`report.html`, with its charts and CSV files, from a folder's stored results."""

import base64
import json
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from botbench.core.errors import InputError
from botbench.experiments.reporting import bot_parts, charts, solver_charts, solver_tables
from botbench.experiments.reporting.charts import Chart
from botbench.experiments.reporting.tables import Table, write_csv
from botbench.experiments.results.comparison import Comparison, grouped, summarise_comparison
from botbench.experiments.results.records import (
    REFEREE,
    BotRun,
    Contender,
    Experiment,
    Run,
    SolverRun,
    as_json,
    digest,
)
from botbench.experiments.results.scores import Tournament, summarise_tournament
from botbench.experiments.results.store import FILE_NAME, Store, open_store
from botbench.formats.files import AnyPath, read_bytes, write_text
from botbench.sim.observer import file_stems


@dataclass(frozen=True)
class Report:
    page: Path
    charts: list[Path]
    """PNG files, the latest experiment's first. Each has a PDF beside it."""
    tables: list[Path]
    """CSV files."""
    results: list[Comparison | Tournament]


@dataclass(frozen=True)
class Section:
    """One experiment's part of the report."""

    experiment: Experiment
    title: str
    summary: Comparison | Tournament
    parts: list[Table | Chart]
    failures: dict[tuple[str, str], list[Run]]
    """By status and contender."""
    contenders: list[Contender]
    commands: list[str]
    machines: list[dict[str, Any]]
    rows: list[dict[str, Any]]
    """For the CSV file."""
    stamp: str
    """Changes when the charts would."""


def report(folder: AnyPath) -> Report:
    """Rebuild the report from what is stored, also while an experiment is still running."""
    if not Path(folder, FILE_NAME).is_file():
        raise InputError(f"{folder}: no {FILE_NAME} there; give the --out folder of an experiment")
    with open_store(folder) as store:
        return write_report(store, Path(folder))


def write_report(store: Store, folder: Path) -> Report:
    with store.frozen():
        found = [_read_section(store, experiment) for experiment in store.experiments()]
    sections = [section for section in found if section]
    if not sections:
        raise InputError(f"{folder}: no run has been stored there yet")
    tables = []
    for kind, group in grouped(sections, lambda section: section.experiment.kind).items():
        tables.append(folder / f"{kind}.csv")
        write_csv(tables[-1], [row for section in group for row in section.rows])
    for section in sections:
        _write_failed_episodes(section, folder)
    drawn = {
        (section.experiment.id, part.name): _drawn(part, section, folder)
        for section in sections
        for part in section.parts
        if isinstance(part, Chart)
    }
    page = folder / "report.html"
    write_text(page, _render(sections, drawn))
    return Report(page, list(drawn.values()), tables, [section.summary for section in sections])


def _read_section(store: Store, experiment: Experiment) -> Section | None:
    stored, machines = store.runs(experiment), store.machines()
    contenders = {each.name: each for each in store.contenders(experiment) if each.name != REFEREE}
    levels = experiment.levels
    summary: Comparison | Tournament
    runs: list[Any]
    if experiment.kind == "compare":
        runs = [
            SolverRun(solver=name, family=levels, size=size, seed=seed, **record)
            for name, size, seed, _, record in stored
        ]
        summary = summarise_comparison(levels, list(contenders.values()), runs)
        summary = replace(summary, size_name=experiment.size_name)
        title, parts = f"Solvers on {levels}", _parts(summary, experiment.conditions["budget"])
    else:
        runs = [BotRun(bot=name, seed=seed, **record) for name, _, seed, _, record in stored]
        summary = summarise_tournament(levels, list(contenders.values()), runs)
        title, parts = f"Bots on {levels}", bot_parts.parts(summary, experiment)
    if not summary.standings:
        return None
    common = {
        "experiment": experiment.id,
        "conditions": json.dumps({"levels": levels} | experiment.conditions),
    }
    rows = []
    failures: dict[tuple[str, str], list[Run]] = {}
    for run, (name, _, _, machine, _) in zip(runs, stored, strict=True):
        if name in contenders:
            row = {key: value for key, value in as_json(run).items() if key != "stats"}
            source = {"version": contenders[name].version, "host": machines[machine].get("host")}
            rows.append(row | source | common)
            if run.failed:
                failures.setdefault((run.status, name), []).append(run)
    return Section(
        experiment=experiment,
        title=title,
        summary=summary,
        parts=[part for part in parts if isinstance(part, Chart) or part.rows],
        failures=failures,
        contenders=list(contenders.values()),
        commands=store.commands(experiment),
        machines=[machines[each] for each in sorted({run.machine for run in stored})],
        rows=rows,
        stamp=digest(stored, sorted((each.name, each.seeds) for each in contenders.values())),
    )


def _parts(comparison: Comparison, budget: float) -> list[Table | Chart]:
    def chart(name: str, caption: str, *arguments: float) -> Chart:
        draw = getattr(solver_charts, f"{name}_chart")
        return Chart(name, caption, partial(draw, comparison, *arguments))

    return [
        solver_tables.depth_table(comparison),
        chart("deepest", "The deepest size solved on every seed.", budget),
        solver_tables.effort_table(comparison),
        solver_tables.coverage_table(comparison),
        chart("time", "Time against size, encoding included.", budget),
        chart("cactus", "Cactus plot: the instances solved in a given time.", budget),
        solver_tables.gap_table(comparison),
        chart("cost", "Plan cost against the optimum, or the cheapest plan where none is proved."),
        solver_tables.solver_pair_table(comparison),
    ]


def _write_failed_episodes(section: Section, folder: Path) -> None:
    if isinstance(section.summary, Tournament):
        standings = section.summary.standings
        stems = file_stems(standing.bot.name.rpartition(".py:")[2] for standing in standings)
        for stem, standing in zip(stems, standings, strict=True):
            for run in standing.runs:
                if run.observed:
                    name = f"{section.experiment.label}-{stem}-{run.seed}.csv"
                    write_text(folder / "failed-episodes" / name, run.observed)


def _drawn(chart: Chart, section: Section, folder: Path) -> Path:
    """A chart carries a stamp of what it shows, so that it is only drawn when that changes."""
    experiment = section.experiment
    png = folder / "charts" / f"{experiment.label}-{chart.name}.png"
    code = sorted(Path(__file__).parent.glob("re*/*.py"))
    stamp = digest(section.stamp, *map(read_bytes, code))
    if not (
        png.is_file() and png.with_suffix(".pdf").is_file() and stamp.encode() in read_bytes(png)
    ):
        charts.save_chart(chart, png, stamp)
    return png


def _render(sections: list[Section], drawn: dict[tuple[str, str], Path]) -> str:
    environment = Environment(
        loader=PackageLoader("botbench.experiments.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda path: base64.b64encode(read_bytes(path)).decode()
    page = environment.get_template("report.html").render(sections=sections, charts=drawn)
    # A solver's message may hold half of a surrogate pair, which no file can.
    return page.encode(errors="replace").decode()
