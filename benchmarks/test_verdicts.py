"""Each solver's limit in 2 s, and whether a verdict holds on other seeds or under load.

This takes about twenty minutes on two cores. With `BOTBENCH_RESULTS` set to a folder, the
runs are stored there, so it can be interrupted and repeated.
"""

import os
import subprocess
import sys
from functools import cache
from itertools import permutations

import pytest

from botbench import compare

FIRST_SEEDS = (53_000, 53_100, 53_200)
OURS = {"water": "labels", "flood": "labels", "maze": "branch-cut"}
# Anytime solvers take the whole budget on every maze, so this ladder is shorter than the default.
SIZES = {"maze": [10, 15, 20, 24, 60, 100, 200, 300, 500]}
# Tours are about proofs here; test_tours.py has the solvers that prove nothing.
SOLVERS = {"maze": ["branch-cut", "held-karp", "cp-sat", "python-tsp"]}


@cache
def climbed(family, first_seed):
    options = {"sizes": SIZES.get(family), "seeds": 5, "first_seed": first_seed, "jobs": 2}
    if folder := os.environ.get("BOTBENCH_RESULTS"):
        options["out"] = f"{folder}/{family}-{first_seed}"
    comparison = compare(family, SOLVERS.get(family), **options)
    assert not comparison.contradictions
    assert not any(run.starved for run in comparison.runs), "the machine is too busy"
    return comparison


def deepest_proved(standing):
    rungs = standing.by_size().items()
    most = (size for size, rung in rungs if 2 * sum(each.proved for each in rung) > len(rung))
    return max(most, default=0)


@pytest.mark.parametrize("family", OURS)
def test_ladder(benchmark, figure, family):
    comparison = benchmark.pedantic(climbed, (family, FIRST_SEEDS[0]), rounds=1)
    unit = comparison.experiment.size_name
    proved = {each.solver.name: deepest_proved(each) for each in comparison.ranked}
    for standing in comparison.ranked:
        name = standing.solver.name
        figure(f"{family}: {name} solves most seeds up to", standing.deepest or 0, unit)
        if standing.solver.proves_optimality:
            figure(f"{family}: {name} proves most seeds up to", proved[name], unit)
    rivals = [each.solver.name for each in comparison.ranked if not each.solver.specialised]
    best = max(rivals, key=proved.get)
    name = f"{family}: size proved by {OURS[family]} against the best peer, {best}"
    figure(name, proved[OURS[family]] / max(proved[best], 1), "times", at_least=2)


@pytest.mark.parametrize("family", ["water", "flood"])
def test_the_order_holds_on_other_seeds(benchmark, figure, family):
    sets = benchmark.pedantic(lambda: [climbed(family, first) for first in FIRST_SEEDS], rounds=1)
    scores = [{each.solver.name: each.quality for each in found.ranked} for found in sets]
    clear = [
        (better, worse)
        for better, worse in permutations(scores[0], 2)
        if any(quality[better] > 1.2 * quality[worse] for quality in scores)
    ]
    turned = [(a, b) for a, b in clear if any(quality[a] <= quality[b] for quality in scores)]
    name = f"{family}: of {len(clear)} pairs a fifth apart, those in another order on other seeds"
    figure(f"{name} {turned or ''}", len(turned), "pairs", at_most=0)


def test_load_makes_no_false_timeout(benchmark, figure):
    solvers = ["pyperplan", "lama-first", "enhsp"]
    options = {"sizes": [2, 16], "seeds": 1, "first_seed": FIRST_SEEDS[0], "all_sizes": True}
    idle = compare("water", solvers, **options).runs
    easy = {(run.solver, run.place) for run in idle if run.solved and run.seconds <= 1}
    # Linux may share a core among sessions, and not among processes.
    spin = [sys.executable, "-S", "-c", f"import os\nwhile os.getppid() == {os.getpid()}: pass"]
    hogs = [subprocess.Popen(spin, start_new_session=True) for _ in range(8)]
    try:
        busy = benchmark.pedantic(compare, ("water", solvers), options, rounds=1).runs
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    false = sum(run.failed and (run.solver, run.place) in easy for run in busy)
    figure("idle: runs marked disturbed", sum(run.disturbed for run in idle), "runs", at_most=0)
    figure(
        "eight busy processes: runs marked disturbed", sum(run.disturbed for run in busy), "runs"
    )
    figure(f"eight busy processes: failures among {len(easy)} easy runs", false, "runs", at_most=0)
