"""What the runner and the store cost."""

import time

from botbench import Answer, Progress, compare

FIRST_SEED = 52_000


class Busy:
    """Answers after a fixed amount of work."""

    kinds = frozenset({"tour"})

    def __init__(self, work):
        self.work = work

    def solve(self, problem, deadline, seed):
        if problem.names:  # The problem that warms a solver up has none.
            sum(range(self.work))
        return Answer("feasible", list(range(len(problem.distances))))


class Stopwatch(Progress):
    def __init__(self):
        self.moments = []

    def result(self, run, reused):
        self.moments.append(time.perf_counter())


def test_harness_cost(benchmark, figure, tmp_path):
    watch = Stopwatch()
    options = {"sizes": [10], "seeds": 1000, "first_seed": FIRST_SEED, "out": tmp_path}
    benchmark.pedantic(compare, ("maze", [Busy(0)]), options | {"progress": watch}, rounds=1)
    each = (watch.moments[-1] - watch.moments[0]) / (len(watch.moments) - 1)
    figure("harness: a run with a warm worker, checked and stored", 1000 * each, "ms", at_most=2)


def test_two_jobs(benchmark, figure, tmp_path):
    def seconds(jobs):
        began = time.perf_counter()
        options = {"sizes": [10], "seeds": 40, "first_seed": FIRST_SEED, "budget": 30}
        runs = compare(
            "maze", [Busy(4 * 10**7)], jobs=jobs, out=tmp_path / str(jobs), **options
        ).runs
        assert all(run.solved for run in runs)
        return time.perf_counter() - began

    compare("maze", [Busy(0)], sizes=[10], seeds=1, out=tmp_path / "imports")
    alone = seconds(1)
    together = benchmark.pedantic(seconds, (2,), rounds=1)
    name = f"harness: --jobs 2 against one ({alone:.0f} s), start-up and report included"
    figure(name, alone / together, "times", at_least=1.7)
