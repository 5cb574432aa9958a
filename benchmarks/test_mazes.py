"""Generating mazes and lava rooms, and turning mazes into tour problems."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from botbench.adapters.tasks import level_task
from botbench.core.survey import known_map
from botbench.draw.level import draw_level
from botbench.families.generated import family_level
from botbench.generators.catalog import make_level

SEED = 4101
HUGE = {"LevelBreadth": 200, "LevelWidth": 200}


def seconds(benchmark, function, *arguments, rounds=3):
    benchmark.pedantic(function, arguments, rounds=rounds)
    return benchmark.stats["median"]


def test_a_huge_maze(benchmark, figure):
    figure("200 x 200 maze", seconds(benchmark, make_level, "maze", HUGE, SEED), "s", at_most=2)


def test_a_huge_maze_through_the_command(benchmark, figure, cli):
    settings = [f"--set={key}={value}" for key, value in HUGE.items()]
    taken = seconds(benchmark, cli, "generate", "maze", *settings, "--out", "maze.json")
    figure("200 x 200 maze, the whole command with its JSON file", taken, "s", at_most=2)


def test_the_picture_of_a_huge_maze(benchmark, figure, tmp_path):
    taken = seconds(benchmark, draw_level, make_level("maze", HUGE, SEED), tmp_path / "maze.png")
    figure("200 x 200 maze, its picture", taken, "s")


def test_a_huge_lava_room(benchmark, figure):
    room = {"LevelBreadth": 36_000, "LevelWidth": 36_000}
    taken = seconds(benchmark, make_level, "lava", room, SEED)
    figure("lava room of 36,000 x 36,000 units", taken, "s")


@pytest.mark.parametrize(("medkits", "target"), [(300, 0.2), (2000, None), (5000, None)])
def test_from_level_to_problem(benchmark, figure, medkits, target):
    level_task(family_level("maze", 600, SEED))  # Loads the kernel.
    level = family_level("maze", medkits, SEED)
    taken = seconds(benchmark, level_task, level, rounds=3 if target else 1)
    figure(f"maze of {medkits:,} medkits to a tour problem", taken, "s", at_most=target)


def test_the_same_distances_from_scipy(benchmark, figure):
    known = known_map(family_level("maze", 2000, SEED))
    graph = csr_array((known.lengths, tuple(known.edges[:, :2].T.astype(np.int32))))
    nodes = [item.node for item in known.items]
    taken = seconds(benchmark, lambda: dijkstra(graph, indices=nodes)[:, nodes], rounds=1)
    figure("maze of 2,000 medkits, its distances by SciPy's Dijkstra", taken, "s")
