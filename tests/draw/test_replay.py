import html
import json
import re

import botbench
from botbench.draw.replay import Track, write_replay
from tests.browser import rendered

NAME = "</script><img src=x>"
USER = """<script>
function set(control, value, event) {
  control.value = value;
  control.dispatchEvent(new Event(event));
}
const seen = { start: ui.map.toDataURL() };
set(ui.time, 20, "input");
Object.assign(seen, { later: ui.map.toDataURL(), readout: ui.bots.textContent });
set(ui.floor, (placeOf(replay.bots[0], 20).floor + 1) % 2, "change");
seen.otherFloor = ui.map.toDataURL();
set(ui.speed, 8, "change");
ui.play.click();
advance(lastFrame + 125);
const pictures = new Set([seen.start, seen.later, seen.otherFloor]).size;
const facts = { pictures, readout: seen.readout, time, images: document.images.length };
add(document.body, "pre", { textContent: JSON.stringify(facts) });
</script>"""


def test_the_controls_work_in_a_browser(tmp_path):
    level = botbench.generate("maze", {"LevelHeight": 2, "NumHealthPacks": 30}, seed=3)
    outcome = botbench.run(level, "nearest", seconds=30, out=tmp_path)
    assert "http" not in (tmp_path / "replay.html").read_text("utf-8")
    page = tmp_path / "named.html"
    write_replay(level, [Track(NAME, outcome.trail, outcome.plans, NAME)], page)
    page.write_text(page.read_text("utf-8").replace("</body>", USER), "utf-8")
    facts = json.loads(html.unescape(re.search("<pre>(.*)</pre>", rendered(page))[1]))
    [row] = outcome.trail[outcome.trail["time"] == 20]
    readout = f"{NAME}health {row['health']:.0f}, deaths {row['deaths']:.0f}"
    assert facts == {"pictures": 3, "readout": readout, "time": 21, "images": 0}
