"""Marshes and moats: how long they take to generate, and that they need real planning."""

import pytest

from botbench.adapters.detours import detour_task
from botbench.adapters.planner import Planner
from botbench.core.survey import known_map
from botbench.families.generated import FAMILIES, family_level
from botbench.generators.catalog import make_level
from tests.adapters.capture import OneRoute
from tests.bots.arena import episode, events

FIRST_SEED = 7300


@pytest.mark.parametrize("family", ["marsh", "moat"])
def test_generating_160_medkits(benchmark, figure, cli, family):
    command = ["generate", family, f"--set={FAMILIES[family].size_key}=160", "--out=level.json"]
    benchmark.pedantic(cli, [*command, f"--seed={FIRST_SEED}"], rounds=3, warmup_rounds=1)
    name = f"generate and certify a {family} of 160, the whole command"
    figure(name, benchmark.stats["median"], "s", at_most=5)


@pytest.mark.parametrize(("family", "size"), [("marsh", 1280), ("moat", 512)])
def test_generating_the_top_of_the_ladder(benchmark, figure, family, size):
    make_level(family, solver=None)  # Loads the kernels.
    assert benchmark.pedantic(family_level, [family, size, FIRST_SEED]).certificate.plan
    figure(f"generate a {family} of {size:,}", benchmark.stats["median"], "s")


@pytest.mark.parametrize(
    ("family", "size", "seeds"),
    [("marsh", 80, 20), ("marsh", 160, 10), ("moat", 48, 20), ("moat", 128, 10)],
)
def test_greedy_fails_where_the_certificate_captures(figure, family, size, seeds):
    greedy, solved, captured = Planner("greedy", budget=float("inf")), 0, 0
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        level = family_level(family, size, seed)
        task = detour_task(known_map(level))
        solved += greedy.plan(task.problem).solved
        bot = OneRoute(task.route(level.certificate.plan))
        seen = episode(level, bot, seconds=10_000, until="captured")
        captured += bool(events(seen, "captured")) and not events(seen, "died")
    name = f"{family} of {size}, {seeds} seeds"
    figure(f"{name}: solved by greedy, with no time limit", 100 * solved / seeds, "%", at_most=30)
    figure(f"{name}: certificates that capture", 100 * captured / seeds, "%", at_least=100)
