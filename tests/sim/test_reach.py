import pytest

from botbench.core.rules import RUN_UP
from botbench.sim.protocol import Jump, Move
from botbench.sim.reach import longest_jump, reachable_islands
from tests.sim.levels import play, room


@pytest.mark.parametrize("gravity", [500, 950, 5000, 8000])
@pytest.mark.parametrize("slack", [3, -15])
def test_an_island_is_reachable_just_if_the_best_jump_lands_on_it(gravity, slack):
    near = 200 + 50 + longest_jump(gravity) * (1 - slack / 1000)
    islands = [(0, 400, 0, 200, 600, 200), (near, 400, 0, near + 200, 600, 200)]
    level = room([(224.9 - RUN_UP, 500, 200)], gravity=(0, 0, -gravity), islands=islands)
    best = Jump(double=True, delay=680 / gravity)
    player = play(level, Move((near + 100, 500, 200)), seconds=440 / 2048)
    player.command(best)
    player.world.step(6)
    assert player.sample().islands == reachable_islands(level).sum() == (2 if slack > 0 else 1)


def test_islands_are_reached_through_others():
    islands = [(x, 400, 0, x + 200, 600, 64) for x in (0, 350, 700, 1400)]
    level = room([(100, 500, 64)], gravity=(0, 0, -5000), islands=islands)
    assert reachable_islands(level).tolist() == [True, True, True, False]


def test_a_low_ceiling_shortens_the_jump_and_a_slow_fall_lengthens_it():
    assert longest_jump(950, headroom=20) < longest_jump(950) < longest_jump(950, 100)


def test_every_start_counts():
    islands = [(x, 400, 0, x + 200, 600, 64) for x in (0, 1000, 2000, 3000)]
    points = [(100, 500, 64), (2210, 500, 64), (3100, 500, 0)]
    starts = [{"node": node} for node in range(3)]
    level = room(points, gravity=(0, 0, -5000), islands=islands, starts=starts)
    assert reachable_islands(level).tolist() == [True, False, True, False]
