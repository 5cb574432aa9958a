"""What the report and the replay cost."""

import re

import botbench
from tests.browser import chromium
from tests.experiments.reporting.stores import fill

FIRST_SEED = 53_000
STOPWATCH = "<script>ui.map.toDataURL(); document.title = performance.now()</script></body>"


def test_report_of_100_000_runs(benchmark, cli, figure, tmp_path):
    names, sizes = [f"solver-{number}" for number in range(10)], [2**n for n in range(10)]
    fill(tmp_path, names, sizes, range(FIRST_SEED, FIRST_SEED + 1000))
    benchmark.pedantic(cli, ("report", tmp_path), rounds=1)
    assert (tmp_path / "compare.csv").read_text("utf-8-sig").count("\n") == 100_001
    figure("botbench report: 100,000 runs", benchmark.stats["mean"], "s", at_most=10)


def test_opening_a_replay(figure, tmp_path):
    """From the start of navigation until the first picture is drawn."""
    settings = {"NumHealthPacks": 320, "LevelWidth": 40, "LevelBreadth": 40, "DamagePerSec": 5}
    level = botbench.generate("maze", settings, seed=FIRST_SEED)
    outcomes = botbench.run(level, ["tour", "nearest"], seconds=600, out=tmp_path)
    assert [outcome.status for outcome in outcomes] == ["finished"] * 2
    page = tmp_path / "replay.html"
    page.write_text(page.read_text("utf-8").replace("</body>", STOPWATCH), "utf-8")
    opened = float(re.search("<title>(.*?)</title>", chromium("--dump-dom", page.as_uri()))[1])
    figure("replay: opening 600 s of two bots on 320 medkits", opened / 1000, "s", at_most=1)
