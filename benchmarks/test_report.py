"""What the report and the replay cost."""

import botbench
from tests.browser import observed
from tests.experiments.reporting.stores import fill

FIRST_SEED = 53_000
OPENING = "return page.performance.getEntriesByType('navigation')[0].loadEventEnd"


def test_report_of_100_000_runs(benchmark, cli, figure, tmp_path):
    names, sizes = [f"solver-{number}" for number in range(10)], [2**n for n in range(10)]
    fill(tmp_path, names, sizes, range(FIRST_SEED, FIRST_SEED + 1000))
    benchmark.pedantic(cli, ("report", tmp_path), rounds=1)
    assert (tmp_path / "compare.csv").read_text("utf-8-sig").count("\n") == 100_001
    figure("botbench report: 100,000 runs", benchmark.stats["mean"], "s", at_most=10)
