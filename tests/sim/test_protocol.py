from importlib.metadata import entry_points
from itertools import repeat
from math import inf, nan

import numpy as np
import pytest

from botbench.sim.protocol import Bot, InvalidCommand, Jump, Move, Stop, as_commands


def test_an_answer_is_nothing_a_command_or_several():
    assert as_commands(None) == ()
    assert list(as_commands(Stop())) == [Stop()]
    assert as_commands(iter([Move(np.ones(3)), Jump()])) == [Move((1, 1, 1)), Jump()]


@pytest.mark.parametrize("answer", ["left", 3, {}, Stop, [Stop(), None], (1, 2, 3), repeat(Stop())])
def test_anything_else_is_nonsense(answer):
    with pytest.raises(InvalidCommand):
        as_commands(answer)


@pytest.mark.parametrize("point", [None, (1, 2), "abc", (nan, 0, 0), (0, inf, 0), (1j, 0, 0)])
def test_a_move_needs_three_finite_numbers(point):
    with pytest.raises(InvalidCommand):
        Move(point)


@pytest.mark.parametrize("options", [{"delay": -1}, {"delay": None}, {"force": nan}])
def test_a_jump_needs_sane_numbers(options):
    with pytest.raises(InvalidCommand):
        Jump(True, **options)


@pytest.mark.parametrize("point", entry_points(group="botbench.bots"), ids=lambda point: point.name)
def test_every_installed_bot_follows_the_protocol(point):
    assert issubclass(point.load(), Bot)
