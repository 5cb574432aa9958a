import pytest

from botbench.adapters.tasks import level_task
from botbench.core.check import check_plan
from botbench.core.errors import InputError
from botbench.families.generated import FAMILIES, family_level


@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_poses_its_kind_of_problem(name):
    family = FAMILIES[name]
    level = family_level(name, family.sizes[1], seed=3)
    assert (level.kind, family.pose(level).kind) == (family.level_kind, family.kind)
    assert level.parameters[family.size_key] == family.sizes[1]


@pytest.mark.parametrize("name", ["marsh", "moat"])
def test_a_family_hands_on_the_plan_that_its_generator_found(name):
    family = FAMILIES[name]
    level = family.level(8, seed=0)
    assert check_plan(family.pose(level), family.known_plan(level)).cost == level.certificate.cost


@pytest.mark.parametrize("size", [0, 1, 2, 10, 300])
def test_a_maze_has_about_ten_cells_a_medkit(size):
    level = family_level("maze", size, 0)
    assert len(level.items) == size
    assert len(level.nav.points) == pytest.approx(10 * size, rel=0.1, abs=4)


def test_only_the_directed_maze_is_asymmetric_unless_settings_say_otherwise():
    def symmetric(name, settings=None):
        return level_task(family_level(name, 20, 0, settings)).problem.symmetric

    assert symmetric("maze")
    assert not symmetric("maze-directed")
    assert symmetric("maze-directed", {"oneway": 0})


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("water", {"detours": 3}, "Detours is the size of this family"),
        ("maze", {"LevelBreadth": 2, "LevelWidth": 2}, "room for 3 medkits, not for 10"),
    ],
)
def test_a_level_never_falls_short_of_its_size(name, settings, message):
    with pytest.raises(InputError, match=message):
        family_level(name, 10, 0, settings)
