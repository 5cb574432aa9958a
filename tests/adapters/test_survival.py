import numpy as np
import pytest

from botbench import InputError
from botbench.adapters.survival import (
    MOST_MEDKITS,
    MOST_POINTS,
    SurvivalTask,
    survival_problem,
    with_shortcuts,
)
from botbench.core.survey import known_map
from botbench.generators.catalog import make_level
from botbench.navigation.paths import Paths
from tests.sim.levels import medkit, room, water

CORNER = [(100, 100, 0), (900, 100, 0), (900, 900, 0)]
PATH = [(0, 1, 0), (1, 2, 0)]


@pytest.mark.parametrize(("clearance", "length"), [(np.inf, 800 + 566), (100, 1000 + 141)])
def test_a_corner_is_cut_only_the_way_that_its_edges_go(clearance, length):
    paths = Paths(with_shortcuts(known_map(room(CORNER, PATH)), clearance))
    assert paths.from_node(0)[2] == length
    assert paths.from_node(2)[0] == np.inf


def test_a_wet_corner_is_not_cut():
    level = room(CORNER, PATH, volumes=[water((800, 0, 0, 1000, 200, 16))])
    assert Paths(with_shortcuts(known_map(level), 100)).from_node(0)[2] == 1600


@pytest.mark.parametrize(("damage", "seconds", "hurt"), [(1, 4.05, 1), (40, 5.43, 0)])
def test_a_pool_is_waded_only_if_going_round_costs_more(damage, seconds, hurt):
    points = [(100, 100, 0), (1860, 100, 0), (980, 890, 0)]
    pool = water((900, 0, 0, 1000, 200, 16), damage=damage)
    edges, items = [(0, 1, 0), (0, 2, 0), (2, 1, 0)], [medkit(1860, 100, node=1)]
    known = known_map(room(points, edges, drain=5, volumes=[pool], items=items))
    problem = SurvivalTask(known, 0).problem(0, 100, np.zeros(1))
    assert problem.seconds[-1, 0] == pytest.approx(seconds, abs=0.03)
    assert problem.damage[-1, 0] == pytest.approx(hurt)


def test_a_large_map_is_cut_down_to_the_neighbourhood():
    settings = {"LevelBreadth": 90, "LevelWidth": 90, "NumHealthPacks": 800}
    known = known_map(make_level("maze", settings))
    task = SurvivalTask(known, known.starts[0].node)
    assert len(task.medkits) == MOST_MEDKITS
    assert len(set(task.known.edges[:, 0])) <= MOST_POINTS < len(known.points)


def test_a_level_poses_the_problem_over_all_its_medkits():
    settings = {"NumHealthPacks": 40, "DamagePerSec": 6}
    problem = survival_problem(known_map(make_level("maze", settings)), horizon=100)
    assert (len(problem.heals), problem.drain, problem.horizon) == (40, 6, 100)
    with pytest.raises(InputError, match="needs a drain"):
        survival_problem(known_map(make_level("maze", {"DamagePerSec": 0})))
