"""The charts of a comparison."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from botbench.experiments.reporting.charts import COLOURS, MOST_SHOWN, line_chart, short_name
from botbench.experiments.reporting.solver_tables import deepest_text, ranked
from botbench.experiments.results.columns import duration, percent
from botbench.experiments.results.comparison import Comparison, SolverStanding, grouped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _size_axis(axes: Axes, comparison: Comparison, most_ticks: int = 14) -> None:
    sizes = sorted({run.size for run in comparison.runs})
    lowest = max(sizes[0], 1)
    axes.set_xscale("symlog", base=2, linthresh=lowest, linscale=0.5)
    ticks = _spaced(sizes, most_ticks)
    axes.set_xticks(ticks, [str(size) for size in ticks])
    axes.minorticks_off()
    axes.set_xlim(sizes[0] / 1.2, lowest * 1.2 if len(sizes) == 1 else sizes[-1] * 1.2)
    axes.set_xlabel(f"Size ({comparison.size_name})")


def _spaced(sizes: list[int], most: int) -> list[int]:
    """Those sizes whose labels have room on a logarithmic axis."""
    least_ratio = (max(sizes[-1], 1) / max(sizes[0], 1)) ** (1 / most)
    kept = sizes[-1:]
    for size in reversed(sizes[:-1]):
        if size * least_ratio <= kept[-1]:
            kept.append(size)
    return kept


def _time_axis(axes: Axes, budget: float, label: str) -> None:
    times = [time for line in axes.lines for time in np.asarray(line.get_ydata()) if time > 0]
    axes.set_ylim(min([*times, budget / 10]) / 1.5, budget * 2)
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter(lambda seconds, _: duration(seconds))
    axes.minorticks_off()
    axes.axhline(budget, color="#555555", linestyle=":", linewidth=1)
    axes.text(0.01, budget, "budget", transform=axes.get_yaxis_transform(), va="bottom")
    axes.set_ylabel(label)


def deepest_chart(comparison: Comparison, budget: float, figure: Figure) -> None:
    standings = ranked(comparison)[:MOST_SHOWN]
    figure.set_figheight(1.1 + 0.3 * len(standings))
    axes = figure.subplots()
    rows = range(len(standings))
    depths = [standing.deepest or 0 for standing in standings]
    proved = [standing.deepest_proved or 0 for standing in standings]
    bars = axes.barh(rows, depths, height=0.62, color="#a9cfe8", label="solved")
    axes.barh(rows, proved, height=0.62, color=COLOURS[0], label="proved optimal")
    axes.bar_label(bars, [deepest_text(standing) for standing in standings], padding=4)
    axes.set_yticks(rows, [short_name(standing.solver.name) for standing in standings])
    axes.invert_yaxis()
    _size_axis(axes, comparison, most_ticks=9)
    largest = max(1, *(run.size for run in comparison.runs))
    axes.set_xlim(0, largest * 1.3)
    unit = comparison.size_name
    axes.set_xlabel(f"Deepest size solved in {duration(budget)} ({unit}, {comparison.family})")
    axes.grid(axis="x")
    if standings:
        figure.legend(loc="outside upper right", ncols=2)


def _by_size(
    figure: Figure, comparison: Comparison, value: Callable[[SolverStanding, list[Any]], Any]
) -> Axes:
    curves = []
    for standing in ranked(comparison):
        rungs = grouped((run for run in standing.runs if run.solved), lambda run: run.size)
        values = [value(standing, runs) for runs in rungs.values()]
        curves.append((standing.solver.name, list(rungs), values))
    axes = line_chart(figure, curves)
    _size_axis(axes, comparison)
    return axes


def time_chart(comparison: Comparison, budget: float, figure: Figure) -> None:
    axes = _by_size(figure, comparison, lambda _, runs: np.median([run.seconds for run in runs]))
    _time_axis(axes, budget, "Median time of the solved runs")


def cost_chart(comparison: Comparison, figure: Figure) -> None:
    axes = _by_size(
        figure,
        comparison,
        lambda standing, runs: np.mean([standing.gaps[r.size, r.seed] for r in runs]),
    )
    axes.set_ylim(0, max(axes.get_ylim()[1] if axes.dataLim.ymax > 0 else 0, 0.01))
    axes.yaxis.set_major_formatter(lambda gap, _: percent(gap))
    axes.set_ylabel("Mean cost above the best known")


def cactus_chart(comparison: Comparison, budget: float, figure: Figure) -> None:
    curves = []
    for standing in ranked(comparison):
        times = np.sort([run.seconds for run in standing.runs if run.solved])
        curves.append((standing.solver.name, np.arange(1, len(times) + 1), times))
    axes = line_chart(figure, curves)
    _time_axis(axes, budget, "Time allowed for each instance")
    axes.locator_params("x", integer=True)
    axes.set_xlim(0, max(axes.get_xlim()[1], 1))
    axes.set_xlabel("Instances solved")
