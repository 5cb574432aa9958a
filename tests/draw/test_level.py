import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from botbench.draw.level import draw_level, lay_out
from botbench.draw.top_view import PALETTE, top_view
from botbench.generators.catalog import make_level


@pytest.fixture
def picture(tmp_path):
    def draw(level, route=None):
        draw_level(level, tmp_path / "level.png", route)
        return imread(tmp_path / "level.png")[..., :3]

    return draw


def pixels_of(image, name):
    return (np.abs(image - to_rgb(PALETTE[name].colour)) < 0.004).all(axis=2).sum()


def test_each_floor_shows_its_own_things():
    level = make_level("maze", {"LevelHeight": 3, "NumPools": 9, "NumHealthPacks": 30})
    floors = top_view(level)
    assert [len(floor.areas["lift"]) for floor in floors] == [1, 2, 1]
    assert sum(len(floor.areas["wall"]) for floor in floors) == sum(
        level.solids[:, 5] - level.solids[:, 2] == 256
    )
    for floor in floors:
        medkits = [list(item.position[:2]) for item in level.items if item.position[2] == floor.z]
        assert floor.markers["health_pack"].tolist() == medkits


def test_areas_are_drawn_to_scale(picture):
    level = make_level("lava")
    image = picture(level)
    islands, lava = pixels_of(image, "island"), pixels_of(image, "lava")
    share = len(level.islands) * 150**2 / 2048**2
    assert islands / (islands + lava) == pytest.approx(share, rel=0.05)


def test_a_route_appears_on_its_floor_alone(picture):
    level = make_level("maze", {"LevelHeight": 2})
    upstairs = np.array([[320, 320, 320], [6000, 6000, 320]])
    changed = (picture(level, upstairs) != picture(level)).any(axis=2)[:-60]
    assert changed.sum() > 500
    assert np.nonzero(changed)[1].min() > changed.shape[1] / 2


@pytest.mark.parametrize("route", [np.empty((0, 3)), np.zeros((1, 3)), np.zeros((3, 3))])
def test_the_smallest_level_and_routes(picture, route):
    level = make_level("maze", {"LevelBreadth": 1, "LevelWidth": 1})
    assert pixels_of(picture(level, route), "floor") > 500_000


@pytest.mark.parametrize("extent", [(1_000_000, 1500), (1500, 1_000_000)])
def test_a_long_corridor_is_cut_into_readable_strips_that_cover_it(extent):
    page = lay_out((0, 0, 0, *extent, 256), 1)
    assert 1500 * page.scale > 40
    assert page.size.max() < 3500
    area = sum((panel.high - panel.low).prod() for panel in page.panels)
    assert area == pytest.approx(np.prod(extent))
    assert page.panels[-1].high == pytest.approx(extent)
