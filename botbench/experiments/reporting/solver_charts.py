"""The charts of a comparison, of a suite and of a sweep."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean, median
from typing import TYPE_CHECKING, Any

import numpy as np

from botbench.experiments.reporting.charts import (
    COLOURS,
    MOST_SHOWN,
    UNCLIPPED,
    Chart,
    line_chart,
    looks,
    short_name,
)
from botbench.experiments.reporting.solver_tables import deepest_text, reached_sizes
from botbench.experiments.results.columns import duration, number, percent
from botbench.experiments.results.comparison import (
    INSTANT,
    Comparison,
    SolverStanding,
)
from botbench.experiments.results.records import Place, SolverRun

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

_PALE, _GREY = "#a9cfe8", "#555555"
_HOLLOW = "A hollow mark is a size that is only partly solved."
_GOALS = (("To the first plan", "seconds", "solved"), ("To a proof", "proof_seconds", "proved"))
"""A panel's title, the score that is its time, and the one that tells whether it was reached."""


def ranking_chart(comparison: Comparison) -> Chart:
    caption = "Each solver's quality, which gives its rank, and the instances that it solved."
    if any(each.deepest is not None for each in comparison.ranked):
        caption += " A hatched bar is a size that is only partly solved."
    return Chart("ranking", caption, partial(_draw_ranking, comparison))


def size_charts(comparison: Comparison) -> list[Chart]:
    if len(reached_sizes(comparison)) < 2:
        return []
    time = f"Time against size, encoding included. {_HOLLOW}"
    charts = [Chart("time", time, partial(_draw_time, comparison))]
    if any(score.gap for each in comparison.ranked for score in each.scores.values()):
        cost = f"Plan cost against the best known. {_HOLLOW}"
        charts.append(Chart("cost", cost, partial(_draw_cost, comparison)))
    return charts


def cactus_chart(comparison: Comparison) -> Chart:
    caption = "Cactus plot: how many instances each solver solves, and proves, in a given time."
    return Chart("cactus", caption, partial(_draw_cactus, comparison))


def anytime_charts(comparison: Comparison) -> list[Chart]:
    if not any(len(run.improvements) > 1 for run in comparison.runs):
        return []
    caption = (
        "Cost against time: on the instance on which most solvers improved their plans, and as "
        "the mean quality that each solver would have if it were stopped at that time."
    )
    return [Chart("anytime", caption, partial(_draw_anytime, comparison))]


def scatter_chart(comparison: Comparison, pair: Sequence[SolverStanding], name: str) -> Chart:
    first, second = (each.solver.name for each in pair)
    caption = (
        f"{first} against {second}, a point for each instance. Above the diagonal {first} is the "
        "better. A cross on the edge is an instance that one of them did not solve."
    )
    return Chart(name, caption, partial(_draw_scatter, comparison, pair))


def sweep_chart(total: Comparison) -> Chart:
    caption = f"The share of the instances solved, against {total.experiment.sweep}."
    return Chart("sweep", caption, partial(_draw_sweep, total))


def _size_axis(axes: Axes, comparison: Comparison, most_ticks: int = 14) -> None:
    sizes = reached_sizes(comparison)
    lowest = max(sizes[0], 1)
    axes.set_xscale("symlog", base=2, linthresh=lowest, linscale=0.5)
    ticks = _spaced(sizes, most_ticks)
    axes.set_xticks(ticks, [str(size) for size in ticks])
    axes.minorticks_off()
    axes.set_xlim(sizes[0] / 1.2, max(sizes[-1], 1) * 1.2)
    axes.set_xlabel(f"Size ({short_name(comparison.experiment.size_name)})")


def _spaced(sizes: list[int], most: int) -> list[int]:
    """Those sizes whose labels have room on a logarithmic axis."""
    least_ratio = (max(sizes[-1], 1) / max(sizes[0], 1)) ** (1 / most)
    kept = sizes[-1:]
    for size in reversed(sizes[:-1]):
        if size * least_ratio <= kept[-1]:
            kept.append(size)
    return kept


def _label_times(axis: Axis) -> None:
    axis.set_major_formatter(lambda seconds, _: duration(seconds))
    axis.axes.minorticks_off()


def _time_axis(panels: Sequence[Axes], comparison: Comparison, label: str) -> None:
    """The one that the panels share."""
    budget, first = comparison.experiment.conditions["budget"], panels[0]
    lines = (np.asarray(line.get_ydata()) for axes in panels for line in axes.lines)
    least = min(line[line > 0].min(initial=budget / 10) for line in (*lines, np.zeros(0)))
    first.set(ylim=(least / 1.5, budget * 2), yscale="log", ylabel=label)
    _label_times(first.yaxis)
    first.text(0.01, budget, "budget", transform=first.get_yaxis_transform(), va="bottom")
    for axes, (title, _, _) in zip(panels, _GOALS, strict=True):
        axes.axhline(budget, color=_GREY, linestyle=":", linewidth=1)
        axes.set_title(title, fontsize="medium")


def _draw_ranking(comparison: Comparison, figure: Figure) -> None:
    standings, count = comparison.ranked[:MOST_SHOWN], len(comparison.places)
    with_depth = any(each.deepest is not None for each in standings)
    figure.set_figheight(1.1 + 0.3 * len(standings))
    [[axes, *depth]] = figure.subplots(1, 1 + with_depth, sharey=True, squeeze=False)
    rows = range(len(standings))
    bars = axes.barh(rows, [each.solved for each in standings], 0.62, color=_PALE, label="solved")
    axes.barh(rows, [each.quality for each in standings], 0.62, color=COLOURS[0], label="quality")
    axes.bar_label(bars, [f"{each.quality:,.2f}" for each in standings], padding=4)
    axes.set_yticks(rows, [short_name(each.solver.name) for each in standings])
    axes.set(xlim=(0, 1.2 * count or 1), xlabel=f"Instances, of {count:,}")
    axes.locator_params("x", integer=True, nbins=5)
    axes.invert_yaxis()
    axes.grid(axis="x")
    if standings:
        figure.legend(loc="outside upper right", ncols=2)
    for axes in depth:
        labels = [deepest_text(each) for each in standings]
        bars = axes.barh(rows, [each.deepest or 0 for each in standings], 0.62, color="#b5b5b5")
        for bar, label in zip(bars, labels, strict=True):
            bar.set(hatch="////" * label.endswith("*"), edgecolor="white", linewidth=0)
        axes.bar_label(bars, labels, padding=4)
        _size_axis(axes, comparison, most_ticks=3)
        axes.set_xlim(0, axes.get_xlim()[1] * 2)
        axes.set_xlabel(f"Deepest {axes.get_xlabel().replace('Size', 'size', 1)}")
        axes.grid(axis="x")


def _by_size(
    figure: Figure,
    axes: Axes,
    comparison: Comparison,
    score: str,
    summary: Callable[[list[float]], float],
    goal: str = "solved",
) -> None:
    curves, partly = [], []
    for standing in comparison.ranked[:MOST_SHOWN]:
        points, hollow = {}, {}
        for size, scores in standing.by_size().items():
            values = [value for each in scores if (value := getattr(each, score)) is not None]
            if values and math.inf not in values:
                points[size] = summary(values)
                if not all(getattr(each, goal) for each in scores):
                    hollow[size] = points[size]
        curves.append((standing.solver.name, list(points), list(points.values())))
        partly.append((list(hollow), list(hollow.values())))
    line_chart(figure, curves, axes)
    for own, marks in zip(looks([name for name, _, _ in curves]), partly, strict=True):
        axes.plot(*marks, **own, mfc="white", ms=6, ls="", **UNCLIPPED)
    _size_axis(axes, comparison, most_ticks=14 // len(figure.axes))


def _draw_time(comparison: Comparison, figure: Figure) -> None:
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (_, time, goal) in zip(panels, _GOALS, strict=True):
        _by_size(figure, axes, comparison, time, median, goal)
    _time_axis(panels, comparison, "Median time")


def _draw_cost(comparison: Comparison, figure: Figure) -> None:
    axes = figure.subplots()
    _by_size(figure, axes, comparison, "gap", fmean)
    axes.set_ylim(0, max(axes.get_ylim()[1] if axes.dataLim.ymax > 0 else 0, 0.01))
    axes.yaxis.set_major_formatter(lambda gap, _: percent(gap))
    axes.set_ylabel("Mean cost above the best known")


def _draw_cactus(comparison: Comparison, figure: Figure) -> None:
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, (_, time, goal) in zip(panels, _GOALS, strict=True):
        curves = []
        for standing in comparison.ranked:
            reached = (score for score in standing.scores.values() if getattr(score, goal))
            times = np.sort([getattr(score, time) for score in reached])
            curves.append((standing.solver.name, np.arange(1, len(times) + 1), times))
        line_chart(figure, curves, axes)
        axes.set_xlabel(f"Instances {goal}")
    _time_axis(panels, comparison, "Time allowed for each instance")
    axes.locator_params("x", integer=True, nbins=5)
    axes.set_xlim(0, max(axes.get_xlim()[1], 1))


def _plans(run: SolverRun) -> Sequence[tuple[float, float]]:
    """The time and cost of each better plan. Early stores have only the last."""
    return run.improvements or ([(run.seconds, run.cost)] if run.solved else [])


def _quality_over_time(
    comparison: Comparison, standing: SolverStanding, times: np.ndarray
) -> np.ndarray:
    moments, gains = [], []
    for run in standing.runs:
        if run.place not in standing.scores or not standing.scores[run.place].solved:
            continue
        best, before = comparison.best.get(run.place), 0.0
        for seconds, cost in _plans(run) if best else [(run.seconds, 0)]:
            quality = min(best.cost / cost, 1) if best and cost else 1
            moments.append(seconds)
            gains.append(quality - before)
            before = quality
    slots = np.searchsorted(times, moments).clip(max=len(times) - 1)
    return np.bincount(slots, gains, len(times)).cumsum() / max(len(comparison.places), 1)


def _draw_anytime(comparison: Comparison, figure: Figure) -> None:
    budget = comparison.experiment.conditions["budget"]
    start = min(INSTANT, budget / 10)
    improvers = Counter(run.place for run in comparison.runs if len(run.improvements) > 1)
    place = max(improvers, key=lambda place: (improvers[place], place))
    one, mean = figure.subplots(1, 2, sharex=True)
    times, costs, qualities = np.geomspace(start, budget, 120), [], []
    for standing in comparison.ranked:
        plans = [plan for run in standing.runs if run.place == place for plan in _plans(run)]
        steps = np.array([*plans, *((budget, cost) for _, cost in plans[-1:])]).reshape(-1, 2)
        costs.append((standing.solver.name, steps[:, 0].clip(start, budget), steps[:, 1]))
        qualities.append(
            (standing.solver.name, times, _quality_over_time(comparison, standing, times))
        )
    line_chart(figure, costs, one, drawstyle="steps-post")
    line_chart(figure, qualities, mean, markevery=20)
    one.set(
        xscale="log", xlim=(start, budget), xlabel="Time", ylabel="Cost of the best plan so far"
    )
    one.set_title(_instance_name(place), fontsize="medium")
    one.yaxis.set_major_formatter(lambda cost, _: number(cost))
    mean.set(ylim=(0, 1), xlabel="Time", ylabel="Mean quality")
    mean.set_title("All instances", fontsize="medium")
    _label_times(one.xaxis)


def _instance_name(place: Place) -> str:
    return short_name(place.instance or f"size {place.size}, seed {place.seed}")


def scatter_values(standing: SolverStanding) -> dict[str, list]:
    """For each instance, None where the solver has no such value."""
    scores = standing.scores.values()
    return {
        "seconds": [score.seconds and round(score.seconds, 6) for score in scores],
        "quality": [round(score.quality, 4) if score.solved else None for score in scores],
    }


def _draw_scatter(comparison: Comparison, pair: Sequence[SolverStanding], figure: Figure) -> None:
    time, quality = figure.subplots(1, 2)
    values = [scatter_values(standing) for standing in pair]
    seconds = np.array([each["seconds"] for each in values], float).clip(min=1e-6)
    edge = 2.5 * comparison.experiment.conditions["budget"]
    fastest = np.nanmin(seconds, initial=edge / 25) / 1.5
    time.set(xscale="log", yscale="log", xlim=(fastest, edge), ylim=(fastest, edge))
    _scatter(time, seconds, edge, "Time to the first plan")
    time.locator_params(numticks=5)
    _label_times(time.xaxis)
    _label_times(time.yaxis)
    qualities = np.array([each["quality"] for each in values], float)
    worst = np.nanmin(qualities, initial=0.99)
    best, edge = 1 + (1 - worst) / 20, worst - (1 - worst) / 10
    quality.set(xlim=(best, edge), ylim=(best, edge))
    _scatter(quality, qualities, edge, "Quality: best known cost / cost")
    quality.locator_params(nbins=4)
    for axes in (time, quality):
        axes.set(xlabel=short_name(pair[0].solver.name), ylabel=short_name(pair[1].solver.name))


def _scatter(axes: Axes, points: np.ndarray, edge: float, title: str) -> None:
    missing = np.isnan(points).sum(axis=0)
    style: dict[str, Any] = {"ls": "", **UNCLIPPED, "rasterized": points.shape[1] > 2000}
    axes.plot(axes.get_xlim(), axes.get_ylim(), color=_GREY, linewidth=0.7)
    axes.plot(*points[:, missing == 0], marker="o", color=COLOURS[0], alpha=0.6, **style)
    axes.plot(*np.nan_to_num(points[:, missing == 1], nan=edge), "x", color=COLOURS[1], **style)
    axes.set_title(title, fontsize="medium")
    axes.set_box_aspect(1)
    axes.grid()


def _draw_sweep(total: Comparison, figure: Figure) -> None:
    labels = [part.experiment.swept_value for part in total.parts]
    try:
        spots = np.array(labels, float)
    except ValueError:
        spots = np.arange(len(labels), dtype=float)
    shares = [
        {each.solver.name: each.solved / len(part.places) for each in part.ranked if part.places}
        for part in total.parts
    ]
    names = [each.solver.name for each in total.standings]
    curves = [
        (name, spots, [part.get(name, math.nan) for part in shares])
        for name in names
        if any(name in part for part in shares)
    ]
    axes = line_chart(figure, curves)
    axes.set_xticks(spots, map(short_name, labels))
    axes.set(ylim=(0, 1), xlabel=short_name(total.experiment.sweep), ylabel="Instances solved")
    axes.yaxis.set_major_formatter(lambda share, _: percent(share))
