"""`report.html`, with its charts and CSV files, from a folder's stored results."""

import base64
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from botbench.core.errors import InputError
from botbench.experiments.reporting.export import write_csv
from botbench.experiments.reporting.sections import Chart, Section, read_section
from botbench.experiments.results.comparison import Comparison, grouped
from botbench.experiments.results.records import digest
from botbench.experiments.results.scores import Tournament
from botbench.experiments.results.store import FILE_NAME, Store, open_store
from botbench.experiments.running.fingerprints import own_code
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


def report(folder: AnyPath) -> Report:
    """Rebuild the report from what is stored, also while an experiment is still running."""
    if not Path(folder, FILE_NAME).is_file():
        raise InputError(f"{folder}: no {FILE_NAME} there; give the --out folder of an experiment")
    with open_store(folder) as store:
        return write_report(store, Path(folder))


def write_report(store: Store, folder: Path) -> Report:
    with store.frozen():
        found = [read_section(store, experiment) for experiment in store.experiments()]
    sections = [section for section in found if section]
    if not sections:
        raise InputError(f"{folder}: no run has been stored there yet")
    tables = []
    for kind, group in grouped(sections, lambda section: section.experiment.kind).items():
        tables.append(folder / f"{kind}.csv")
        write_csv(tables[-1], [row for section in group for row in section.rows])
    for section in sections:
        _write_failed_episodes(section, folder)
    charts = {
        (section.experiment.id, part.name): _drawn(part, section, folder)
        for section in sections
        for part in section.parts
        if isinstance(part, Chart)
    }
    page = folder / "report.html"
    write_text(page, _render(sections, charts))
    return Report(page, list(charts.values()), tables, [section.summary for section in sections])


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
    stamp = digest(section.stamp, own_code("experiments"))
    if not (
        png.is_file() and png.with_suffix(".pdf").is_file() and stamp.encode() in read_bytes(png)
    ):
        from botbench.experiments.reporting.plots import save_chart

        save_chart(chart.name, section.summary, experiment, png, stamp)
    return png


def _render(sections: list[Section], charts: dict[tuple[str, str], Path]) -> str:
    environment = Environment(
        loader=PackageLoader("botbench.experiments.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda path: base64.b64encode(read_bytes(path)).decode()
    page = environment.get_template("report.html").render(sections=sections, charts=charts)
    # A solver's message may hold half of a surrogate pair, which no file can.
    return page.encode(errors="replace").decode()
