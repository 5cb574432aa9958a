"""Each solver's limit in 2 s, beside ours in one run. This takes several minutes."""

import pytest

from botbench import compare
from botbench.experiments.reporting.solver_tables import ranked
from botbench.families.generated import FAMILIES

FIRST_SEED = 53_000
OURS = {"water": "labels", "flood": "labels", "maze": "branch-cut"}
# Anytime solvers take the whole budget on every maze, so this ladder is shorter than the default.
SIZES = {"maze": [10, 15, 20, 24, 60, 100, 200, 300, 500]}
# Tours are about proofs here; test_tours.py has the solvers that prove nothing.
SOLVERS = {"maze": ["branch-cut", "held-karp", "cp-sat", "python-tsp"]}


@pytest.mark.parametrize("family", OURS)
def test_ladder(benchmark, figure, family):
    options = {"sizes": SIZES.get(family), "first_seed": FIRST_SEED}
    comparison = benchmark.pedantic(compare, (family, SOLVERS.get(family)), options, rounds=1)
    assert not comparison.contradictions
    unit, proved = FAMILIES[family].size_name, {}
    for standing in ranked(comparison):
        name = standing.solver.name
        proved[name] = standing.deepest_proved or 0
        top = "" if standing.failure else ", the top of the ladder"
        figure(f"{family}: {name} solves every seed up to{top}", standing.deepest or 0, unit)
        if standing.solver.proves_optimality:
            figure(f"{family}: {name} proves every seed up to", proved[name], unit)
    rivals = [each.solver.name for each in ranked(comparison) if not each.solver.specialised]
    best = max(rivals, key=proved.get)
    name = f"{family}: size proved by {OURS[family]} against the best general solver, {best}"
    figure(name, proved[OURS[family]] / max(proved[best], 1), "times", at_least=2)
