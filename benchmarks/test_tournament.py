"""A class of submissions, ranked as a teacher would."""

import csv
import time
from pathlib import Path

WANDERER = (Path(__file__).parent.parent / "examples/my_bot.py").read_text()
FROM_OURS = "import util\nfrom botbench.bots.{} import {} as Base\nclass Mine(Base): pass\n"
SUBMISSIONS = (WANDERER, FROM_OURS.format("baselines", "Nearest"), FROM_OURS.format("tour", "Tour"))


def test_thirty_bots_on_twenty_seeds(benchmark, figure, cli, tmp_path):
    for number in range(30):
        folder = tmp_path / "class" / f"student-{number}"
        folder.mkdir(parents=True)
        (folder / "util.py").write_text(f"NUMBER = {number}")
        (folder / "bot.py").write_text(SUBMISSIONS[number % len(SUBMISSIONS)])
    arguments = ("tournament", "maze", "--bot=class", "--seeds=20", "--first-seed=500", "--jobs=2")
    began = time.perf_counter()
    benchmark.pedantic(cli, arguments, rounds=1)
    spent = time.perf_counter() - began
    with (tmp_path / "results/ranking.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["score"]) > 0 for row in csv.DictReader(file)] == [True] * 30
    assert len(list(tmp_path.glob("results/episodes/*/*/*/replay.html"))) == 600
    figure(
        "tournament: 30 bots on 20 thesis mazes, two cores, with replays", spent, "s", at_most=120
    )
