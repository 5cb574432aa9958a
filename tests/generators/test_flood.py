import numpy as np
import pytest

from botbench.adapters.detours import detour_task
from botbench.core.errors import InputError
from botbench.core.survey import known_map
from botbench.formats.levels import level_text
from botbench.generators.catalog import make_level
from botbench.navigation import contraction
from tests.adapters.capture import assert_captures, planned_damage
from tests.core.bodies import touching
from tests.generators.soundness import assert_sound
from tests.planning.solvers.exhaustive import cheapest_cost


@pytest.mark.parametrize("medkits", [0, 1, 2, 5, 20, 80])
@pytest.mark.parametrize("seed", range(3))
def test_the_hazard_is_the_harshest_that_leaves_a_plan(medkits, seed):
    level = make_level("flood", {"NumHealthPacks": medkits}, seed)
    assert len(level.items) == medkits
    assert level.certificate.status == "optimal"
    hazard = level.volumes[0].damage
    assert hazard == level.parameters["DamagePerSec"] >= 1

    harsher = make_level("flood", level.parameters | {"DamagePerSec": hazard + 1}, seed)
    assert harsher.items == level.items
    assert harsher.certificate.status == "unsolvable"
    if medkits <= 5:
        assert cheapest_cost(detour_task(known_map(harsher)).problem) is None


@pytest.mark.parametrize("seed", range(4))
def test_the_certificate_captures_the_flag_with_the_planned_damage(seed):
    level = make_level("flood", seed=seed)
    task, plan = detour_task(known_map(level)), level.certificate.plan
    assert assert_captures(level, task, plan) == planned_damage(task.problem, plan)


@pytest.mark.parametrize("settings", [{}, {"CellBreadth": 256, "WallThickness": 1}])
def test_only_the_cells_of_medkits_and_flags_are_dry(settings):
    level = make_level("flood", settings, 1, solver=None)
    assert_sound(level)
    dry = {part.node for part in (*level.items, *level.flags, *level.starts)}
    assert set(np.flatnonzero(~known_map(level).wet_points)) == dry
    spots = np.array([item.position for item in level.items])
    assert not touching(spots, np.vstack([level.volumes[0].boxes, level.solids])).any()


def test_slack_keeps_the_maze_and_makes_every_crossing_milder():
    levels = [make_level("flood", {"Slack": slack}, 2) for slack in (0, 0.1, 0.5, 1, 3, 100)]
    damages = [detour_task(known_map(level), "full").problem.edges[:, 3] for level in levels]
    assert (np.diff(damages, axis=0) <= 0).all()
    detours = [level.certificate.detours for level in levels]
    assert detours == sorted(detours, reverse=True)
    assert detours[0] > detours[2] > detours[-1]
    for level in levels:
        assert_sound(level)
        assert level_text(make_level("flood", level.parameters, 2)) == level_text(level)


def test_the_flags_are_far_apart():
    level = make_level("flood", {"LevelBreadth": 9, "LevelWidth": 1, "DamagePerSec": 0})
    assert {flag.node for flag in level.flags} == {0, 8}
    assert level.certificate.cost == 2 * 8 * 640


def test_a_level_is_a_function_of_parameters_and_seed():
    one, again, other = (level_text(make_level("flood", seed=seed)) for seed in (1, 1, 2))
    assert one == again != other


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"NumHealthPacks": 50}, (20, 20, 50)),
        ({"NumHealthPacks": 50, "LevelWidth": 10}, (40, 10, 50)),
        ({"LevelBreadth": 8, "LevelWidth": 5}, (8, 5, 5)),
        ({"LevelBreadth": 2, "LevelWidth": 2, "NumHealthPacks": 2}, (2, 2, 2)),
    ],
)
def test_what_is_not_given_makes_eight_cells_a_medkit(settings, expected):
    stored = make_level("flood", settings, solver=None).parameters
    assert (stored["LevelBreadth"], stored["LevelWidth"], stored["NumHealthPacks"]) == expected


def test_calibration_gets_past_hazards_that_are_too_mild_to_contract(monkeypatch):
    settings = {"NumHealthPacks": 40, "Connectivity": 1}
    hazard = make_level("flood", settings, 1, solver=None).parameters["DamagePerSec"]
    assert hazard > 6
    monkeypatch.setattr(contraction, "MAX_LABELS", 8250)
    assert make_level("flood", settings | {"DamagePerSec": 6}, 1).certificate.status == "gave_up"
    assert make_level("flood", settings, 1).parameters["DamagePerSec"] == hazard
    monkeypatch.setattr(contraction, "MAX_LABELS", 10)
    with pytest.raises(InputError, match="cannot calibrate DamagePerSec"):
        make_level("flood", settings, 1)


def test_water_is_harmless_where_no_hazard_leaves_a_plan():
    level = make_level("flood", {"LevelBreadth": 80, "LevelWidth": 1, "NumHealthPacks": 0})
    assert (level.parameters["DamagePerSec"], level.certificate.detours) == (0, 0)


@pytest.mark.parametrize(("name", "medkits"), [("den312d", 306), ("maze-32-32-2", 83)])
def test_moving_ai_layouts(data, name, medkits):
    level = make_level("flood", {"Layout": str(data / "movingai" / f"{name}.map")})
    assert (len(level.items), level.certificate.status) == (medkits, "optimal")
    assert level.certificate.detours > 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"LevelBreadth": 1, "LevelWidth": 1}, "two cells"),
        ({"LevelBreadth": 2, "LevelWidth": 2, "NumHealthPacks": 3}, "room for 2 medkits"),
        ({"LevelBreadth": 5000, "LevelWidth": 5000}, "more than the limit"),
        ({"NumHealthPacks": 10**6}, "NumHealthPacks"),
    ],
)
def test_what_cannot_be_built(settings, message):
    with pytest.raises(InputError, match=message):
        make_level("flood", settings)
