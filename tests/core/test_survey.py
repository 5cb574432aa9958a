import math

import numpy as np
import pytest

from botbench.core.ranges import matches, spread
from botbench.core.survey import known_map
from tests.core.bodies import touching
from tests.sim.levels import room, water

POOL = (1000, 200, 0, 2000, 800, 16)


def survey(points, edges, volumes):
    hall = (-4000, -4000, -4000, 4000, 4000, 4000)
    return known_map(room(points, edges, volumes=volumes, room=hall))


def survey_of_edge(start, end, *volumes):
    return survey([start, end], [(0, 1, 0)], volumes)


def test_the_radius_is_wet_at_both_ends():
    known = survey_of_edge((100, 500, 0), (3000, 500, 0), water(POOL))
    assert (known.lengths, known.wet_lengths, known.hazards) == (2900, 1050, 7)
    assert not known.wet_points.any()


def test_the_body_is_round_at_a_corner():
    known = survey_of_edge((100, 185, 0), (3000, 185, 0), water(POOL))
    assert known.wet_lengths[0] == pytest.approx(1000 + 2 * math.sqrt(25**2 - 15**2))


@pytest.mark.parametrize(
    ("y", "z", "damage"), [(175, 0, 7), (500, 16, 7), (500, -88, 7), (500, 0, 0)]
)
def test_grazing_and_harmless_liquid_are_dry(y, z, damage):
    known = survey_of_edge((1500, y, z), (3000, y, z), water(POOL, damage=damage))
    assert (known.wet_lengths, known.hazards, known.wet_points.any()) == (0, 0, False)


def test_each_volume_hurts_once_however_many_boxes_it_has():
    halves = water((1000, 0, 0, 1500, 900, 16), (1500, 0, 0, 2000, 900, 16))
    known = survey_of_edge((100, 500, 0), (3000, 500, 0), halves, water(POOL, damage=3))
    assert (known.wet_lengths, known.hazards) == (1050, 10)


def test_a_level_without_edges_or_liquid():
    assert known_map(room(drain=4)).drain == 4
    assert known_map(room([(1500, 500, 0)], volumes=[water(POOL)])).wet_points.all()


@pytest.mark.parametrize("seed", range(10))
def test_wet_lengths_agree_with_sampling(seed):
    rng = np.random.default_rng(seed)
    points = rng.integers(-10, 10, (20, 3)) * (50.0, 50.0, 10.0)
    points[1, :2] = points[0, :2]
    pairs = np.vstack([(0, 1), (2, 2), rng.integers(0, 20, (30, 2))])
    corners = rng.uniform(-500, 400, (8, 3)) * (1, 1, 0.2)
    boxes = np.hstack([corners, corners + rng.uniform(1, 300, (8, 3))])
    edges = [(*pair, 0) for pair in pairs]
    known = survey(points, edges, [water(*boxes[:5]), water(*boxes[5:])])

    assert np.array_equal(known.wet_points, touching(points, boxes))
    shares = (np.arange(4000)[:, None] + 0.5) / 4000
    for (start, end), length, wet in zip(
        points[pairs], known.lengths, known.wet_lengths, strict=True
    ):
        sampled = touching(start + shares * (end - start), boxes).mean() * length
        assert wet == pytest.approx(sampled, abs=1.0)


def test_ragged_ranges():
    owners, numbers = spread(np.array([5, 0, -2]), np.array([2, 0, 1]))
    assert (owners.tolist(), numbers.tolist()) == ([0, 0, 2], [5, 6, -2])
    here, there = matches(np.array([3, 9, 1]), np.array([1, 3, 3]))
    assert (here.tolist(), there.tolist()) == ([0, 0, 2], [1, 2, 0])


def test_a_bot_cannot_move_the_map_under_the_others():
    level = room()
    with pytest.raises(ValueError, match="read-only"):
        known_map(level).points[0] -= 100
    assert level.nav.points.flags.writeable
