from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from botbench.adapters.route import positions
from botbench.adapters.tasks import level_task
from botbench.adapters.tours import tour_task
from botbench.core.errors import IllegalPlan, InputError
from botbench.core.survey import known_map
from botbench.generators.catalog import make_level


def known_maze(**settings):
    return known_map(make_level("maze", settings, 2))


def test_cities_are_the_health_packs_and_distances_keep_the_grid_step():
    known = known_maze(NumWeapons=3, NumMiniHealthPacks=3)
    task = tour_task(known)
    assert [known.items[index].kind for index in task.medkits] == ["health_pack"] * 10
    assert np.gcd.reduce(task.problem.distances.astype(int), axis=None) == 640


@pytest.mark.parametrize("settings", [{}, {"OneWay": 1}, {"LevelHeight": 3, "NumPools": 9}])
def test_a_route_follows_nav_edges_and_is_as_long_as_its_tour(settings):
    known = known_maze(**settings)
    task, plan = tour_task(known), [3, 1, 4, 5, 9, 2, 6, 8, 7, 0]
    route = task.route(plan)
    assert [stop.item for stop in route if stop.item is not None] == [*plan, 3]
    assert set(pairwise(stop.node for stop in route)) <= set(map(tuple, known.edges[:, :2]))
    legs = np.linalg.norm(np.diff(positions(route), axis=0), axis=1)
    assert np.rint(legs).sum() == task.problem.length(plan)


@pytest.mark.parametrize("count", [0, 1])
def test_the_smallest_tours(count):
    task = tour_task(known_maze(NumHealthPacks=count))
    assert task.problem.distances.shape == (count, count)
    assert {stop.item for stop in task.route(range(count))} == set(range(count))


def test_an_unreachable_medkit_can_be_found_by_its_name():
    known = known_maze()
    walled_in = known.items[4]
    lengths = np.where(known.edges[:, 1] == walled_in.node, np.inf, known.lengths)
    task = tour_task(replace(known, lengths=lengths))
    x, y, _ = walled_in.position
    with pytest.raises(IllegalPlan, match=rf"to medkit 4 at \({x:.0f}, {y:.0f}, 0\)"):
        task.route(range(10))


def test_too_many_medkits_are_refused_before_any_search():
    known = known_maze()
    with pytest.raises(InputError, match="5,010 medkits"):
        tour_task(replace(known, items=known.items * 501))


def test_a_misspelt_graph_is_refused_although_a_tour_has_only_one():
    with pytest.raises(InputError, match="did you mean full"):
        level_task(make_level("maze"), "ful")
