"""Generating water and flood levels, and turning them into detour problems."""

import pytest

from botbench.adapters.tasks import level_task
from botbench.core.errors import InputError
from botbench.core.survey import known_map
from botbench.families.generated import family_level
from botbench.generators.catalog import make_level

SEED = 5201


def timed(benchmark, function, *arguments):
    """The result, and the median of three runs after one that loads the solver."""
    result = benchmark.pedantic(function, arguments, rounds=3, warmup_rounds=1)
    return result, benchmark.stats["median"]


@pytest.mark.parametrize("forced", [False, True])
@pytest.mark.parametrize(("detours", "target"), [(1024, 10), (16_384, None)])
def test_a_deep_level_with_its_certificate(benchmark, figure, detours, target, forced):
    settings = {"Detours": detours, "Forced": forced}
    level, taken = timed(benchmark, make_level, "water", settings, SEED)
    assert (level.certificate.status, level.certificate.detours) == ("optimal", detours)
    family = "water-forced" if forced else "water"
    figure(f"generate and certify {family}, {detours:,} detours", taken, "s", at_most=target)


def test_a_deep_level_through_the_command(benchmark, figure, cli):
    command = ["generate", "water", "--set=Detours=1024", f"--seed={SEED}", "--out=water.json"]
    _, taken = timed(benchmark, cli, *command)
    figure("generate water, 1,024 detours, the whole command", taken, "s", at_most=10)


@pytest.mark.parametrize("medkits", [320, 1280])
def test_a_calibrated_flood(benchmark, figure, medkits):
    _, taken = timed(benchmark, family_level, "flood", medkits, SEED)
    figure(f"generate and calibrate flood, {medkits:,} medkits", taken, "s")


@pytest.mark.parametrize(
    ("family", "size", "target"),
    [("water", 4096, 0.2), ("water", 16_384, None), ("flood", 1280, 0.2)],
)
def test_from_level_to_problem(benchmark, figure, family, size, target):
    _, taken = timed(benchmark, level_task, family_level(family, size, SEED))
    figure(f"{family} of size {size:,} to a contracted problem", taken, "s", at_most=target)


def test_surveying_a_huge_flood(benchmark, figure):
    settings = {"LevelBreadth": 200, "LevelWidth": 200, "DamagePerSec": 3}
    _, taken = timed(benchmark, known_map, make_level("flood", settings, SEED, solver=None))
    figure("200 x 200 flood to a known map", taken, "s")


def test_refusing_a_depth(benchmark, figure):
    def refuse():
        with pytest.raises(InputError):
            make_level("water", {"Detours": 4001, "Forced": True, "DamagePerSec": 3}, SEED)

    figure("refuse a depth that cannot be built", timed(benchmark, refuse)[1], "s", at_most=1)
