"""The replay in a browser, on episodes that are written by hand so that each moment is known."""

import numpy as np
import pytest

import botbench
from botbench.draw.replay import Track, write_replay
from botbench.draw.top_view import PALETTE
from botbench.sim.journal import ROW_TYPE, GameEvent
from tests.browser import observed

NAME = "</script><img src=x>"
HELPERS = """
const value = (name) => page.eval(name), [map] = find("#map"), camera = value("camera");
const go = async (time) => { page.location.hash = time; await tick(); };
const box = () => map.getBoundingClientRect();
const colourAt = (canvas, x, y) => "#" + [...canvas.getContext("2d").getImageData(x, y, 1, 1).data]
  .slice(0, 3).map((part) => part.toString(16).padStart(2, "0")).join("");
const onMap = ([x, y], dx = 0, dy = 0) => colourAt(map,
  box().width / 2 + (x - camera.x) * camera.scale + dx,
  box().height / 2 + (y - camera.y) * camera.scale + dy);
const send = (kind, name, x, y, options) => map.dispatchEvent(new page[kind](
  name, { clientX: Math.round(box().left + x), clientY: Math.round(box().top + y), bubbles: true,
    ...options }));
"""


@pytest.fixture(scope="module")
def level():
    return botbench.generate("water", {"DamagePerSec": 9})


def standing_at(point, seconds=60):
    trail = np.zeros(4 * seconds + 1, ROW_TYPE)
    trail["time"], trail["health"] = np.arange(len(trail)) / 4, 100
    trail["x"], trail["y"], trail["z"] = point
    return trail


@pytest.fixture(scope="module")
def spots(level):
    red, blue = (tuple(level.nav.points[flag.node].tolist()) for flag in level.flags)
    between = [tuple((np.add(np.multiply(red, n), blue) / (n + 1)).tolist()) for n in (1, 3)]
    return {"item": level.items[0].position, "blue": blue, "bot": between[0], "drop": between[1]}


@pytest.fixture(scope="module")
def page(level, spots, tmp_path_factory):
    trail, team = standing_at(spots["bot"]), level.flags[1].team
    trail["airborne"][4 * 5 : 4 * 7] = 1
    trail["deaths"][4 * 20 :] = 1
    events = [
        GameEvent(2, "picked_up", spots["item"], 0),
        GameEvent(10, "took_flag", spots["blue"], team),
        GameEvent(20, "flag_dropped", spots["drop"], team),
        GameEvent(20, "died", spots["drop"], "water"),
        GameEvent(30, "took_flag", spots["drop"], team),
        GameEvent(40, "captured", spots["bot"], team),
        GameEvent(50, "died", spots["bot"], "respawn"),
    ]
    corner = (*level.room[:2], spots["bot"][2])
    others = [Track(f"bot {number}", standing_at(corner), []) for number in range(6)]
    broken = Track("broken", standing_at(corner, 12), [], NAME, status="crashed")
    path = tmp_path_factory.mktemp("replay") / "replay.html"
    write_replay(level, [Track(NAME, trail, [], events=events), *others, broken], path)
    return path


def test_the_page_shows_the_state_of_each_moment(level, spots, page):
    script = f"""{HELPERS}
    const spots = { ({name: list(point) for name, point in spots.items()}) }, seen = {{}};
    for (const time of [0, 6, 15, 25, 35, 45]) {{
      await go(time);
      const lift = 1.6 * Math.max(value("replay").radius * camera.scale, 7);
      seen[time] = Object.fromEntries(Object.entries(spots).map(([name, at]) => [name, onMap(at)]));
      seen[time].carried = onMap(spots.bot, lift, -lift);
      seen[time].words = find("output").map((each) => each.value);
    }}
    const [chart] = find("#health"), CHART = value("CHART");
    const x = CHART.left + value("chartWidth")(chart) / 3, y = chart.height - CHART.bottom - 5;
    return {{ seen, lives: value("replay.bots[0].life.slice(200, 202)"),
      mark: colourAt(chart, x, y), images: page.document.images.length,
      colours: find(".swatch").map((each) => each.style.background),
      events: find("#events option").slice(1).map((each) => each.text) }};"""
    facts = observed(page, script)

    def moments(spot, colour):
        return [int(time) for time, seen in facts["seen"].items() if seen[spot] == colour]

    flag, bot = PALETTE["blue_flag"].colour, facts["seen"]["0"]["bot"]
    assert moments("item", PALETTE[level.items[0].kind].colour) == [0, 35, 45]
    assert [moments(spot, flag) for spot in ("blue", "carried", "drop")] == [
        [0, 6, 45], [15, 35], [25],
    ]  # fmt: skip
    assert (moments("bot", "#ffffff"), facts["mark"]) == ([6], bot)
    assert facts["seen"]["6"]["words"][::7] == [
        "health 100, deaths 0, captures 0, in the air",
        "health 100, deaths 0, captures 0",
    ]
    assert "deaths 1 (last: water at 20.0 s)" in facts["seen"]["35"]["words"][0]
    assert facts["seen"]["15"]["words"][7].startswith("crashed at 12.0 s")
    assert facts["events"] == [
        "12.0 s, broken crashed", f"20.0 s, {NAME} died: water", f"40.0 s, {NAME} captured",
        f"50.0 s, {NAME} chose to respawn",
    ]  # fmt: skip
    assert facts["lives"] == [1, 2]
    assert (len(set(facts["colours"])), facts["images"]) == (8, 0)


def test_zoom_goes_to_the_pointer_within_limits_by_any_device(page):
    script = f"""{HELPERS}
    const [x, y] = [Math.round(0.7 * box().width), Math.round(box().height / 2)];
    const fit = camera.scale;
    const under = () => camera.x + (x - box().width / 2) / camera.scale, before = under();
    const wheel = (times, deltaY, ctrlKey) => {{
      for (let i = 0; i < times; i++) send("WheelEvent", "wheel", x, y, {{ deltaY, ctrlKey }});
    }};
    const key = (key) => send("KeyboardEvent", "keydown", 0, 0, {{ key }});
    const touch = (name, pointerId, x) => send("PointerEvent", name, x, y, {{ pointerId }});
    const zoomed = (act) => {{ key("0"); act(); return camera.scale / fit; }};
    wheel(4, -100);
    return {{
      drift: (under() - before) * camera.scale,
      wheel: camera.scale / fit,
      trackpad: zoomed(() => wheel(30, 2)),
      trackpadPinch: zoomed(() => wheel(10, -7, true)),
      farthest: zoomed(() => wheel(99, 500)),
      closest: zoomed(() => wheel(99, -500)) * fit,
      keys: zoomed(() => [..."++-"].forEach(key)),
      pinch: zoomed(() => {{
        touch("pointerdown", 1, 400), touch("pointerdown", 2, 500), touch("pointermove", 2, 700);
      }}),
    }};"""
    expected = {"drift": 0, "wheel": 2, "trackpad": 0.9, "trackpadPinch": 2, "farthest": 0.5}
    expected |= {"closest": 2, "keys": 1.4, "pinch": 3}
    assert observed(page, script) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("screen", [(360, 600), (667, 340)])
def test_play_the_whole_level_and_whole_readouts_are_in_view_on_a_phone(page, screen):
    script = f"""{HELPERS}
    const play = find("#play")[0].getBoundingClientRect();
    return [play.bottom <= page.innerHeight, box().height >= 100,
      page.document.documentElement.scrollWidth <= page.innerWidth,
      camera.scale === value("fittingScale")(map),
      find("#bots div").every((line) => line.scrollHeight <= line.clientHeight + 1)];"""
    assert observed(page, script, *screen) == [True] * 5


def test_a_real_episode_plays_on_its_floors(tmp_path):
    level = botbench.generate("maze", {"LevelHeight": 2, "NumHealthPacks": 30}, seed=3)
    outcome = botbench.run(level, "nearest", seconds=30, out=tmp_path)
    assert "http" not in (tmp_path / "replay.html").read_text("utf-8")
    script = f"""{HELPERS}
    const pictures = new Set([map.toDataURL()]), [floor] = find("#floor");
    await go(20);
    pictures.add(map.toDataURL());
    const words = find("output")[0].value;
    floor.value = value("1 - placeOf(replay.bots[0], 20).floor");
    floor.onchange();
    pictures.add(map.toDataURL());
    find("#speed")[0].value = 8;
    find("#play")[0].click();
    return [pictures.size, words, value("advance(lastFrame + 125), time"),
      value("replay.items.flatMap((item) => item.gone).length")];"""
    [row] = outcome.trail[outcome.trail["time"] == 20]
    taken = sum(event.kind == "picked_up" for event in outcome.events)
    words = f"health {row['health']:.0f}, deaths 0"
    assert observed(tmp_path / "replay.html", script) == [3, words, pytest.approx(21), taken]
