"""What the runner, the store and the report cost."""

import random
import time

from botbench import Answer, Progress, compare, report
from botbench.experiments.results.records import Contender, Experiment, Instance
from botbench.experiments.results.store import open_store
from botbench.experiments.running.machine import describe_machine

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
    figure("harness: a run with a warm worker, checked and stored", 1000 * each, "ms", at_most=5)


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


def fill(folder, solvers, sizes, seeds):
    rng = random.Random(FIRST_SEED)
    conditions = {"budget": 2, "graph": "full", "encoding": None, "memory_mb": 4096, "settings": {}}
    experiment = Experiment("compare", "water", conditions)
    contenders = [Contender(f"solver-{n}", str(n), seeds) for n in range(solvers)]
    instances = [Instance(2**n, seed, f"{n}-{seed}") for n in range(sizes) for seed in range(seeds)]
    with open_store(folder) as store:
        store.begin(experiment, contenders, "botbench compare")
        store.add_instances(experiment, [(each, "made up") for each in instances])
        for contender in contenders:
            for instance in instances:
                record = {"status": "feasible", "cost": rng.randint(1000, 1200) * instance.size}
                if rng.random() < instance.size / 10_000:
                    record = {"status": "timeout", "output": "still searching\n" * 100}
                record |= {
                    "seconds": rng.random() * instance.size / 500,
                    "stats": {"expansions": 9},
                }
                store.add_run(contender, instance, record, describe_machine())


def test_report_of_100_000_runs(benchmark, cli, figure, tmp_path):
    fill(tmp_path, solvers=10, sizes=10, seeds=1000)
    benchmark.pedantic(cli, ("report", tmp_path), rounds=1)
    assert len(report(tmp_path).results[0].runs) == 100_000
    figure("botbench report: 100,000 runs", benchmark.stats["mean"], "s", at_most=20)
