"""The same bots, with a measured map and numbers rounded to two decimals."""

import pytest

from botbench.generators.catalog import make_level
from botbench.sim.reach import reachable_islands
from botbench.ut2004.client import connect
from tests.bots.test_survivor import TOWER
from tests.ut2004.harness import serving


@pytest.mark.parametrize("gravity", [950, 8000])
def test_ballistic(gravity):
    level = make_level("lava", {"GravityZ": -gravity}, seed=1)
    with serving(level) as server:
        score = connect("ballistic", server.port, seconds=90)
    assert (score.deaths, score.islands) == (0, reachable_islands(level).sum())


def test_survivor():
    with serving(make_level("maze", TOWER, seed=1)) as server:
        assert connect("survivor", server.port, seconds=150).deaths == 0
