"""Stores filled with made-up runs, which take no solver's time."""

import random

from botbench.experiments.results.records import Contender, Experiment, Instance
from botbench.experiments.results.store import open_store

CONDITIONS = {"budget": 2.0, "graph": "contracted", "memory_mb": 4096, "settings": {}}


def made_up_run(number, instance):
    """Each solver is slower than the one before, fails sooner and ends with dearer plans."""
    rng = random.Random(f"{number} {instance.name}")
    seconds = 0.0004 * (instance.size * rng.uniform(0.5, 2)) ** (0.6 + 0.3 * number) * 2**number
    if seconds > 2:
        command = f"botbench compare water --sizes {instance.size} --first-seed {instance.seed}"
        return {"status": "timeout", "seconds": 2.01, "output": "searching\n", "command": command}
    cost = round(1000 * instance.size * (1 + 0.03 * number * rng.random()))
    return {
        "status": "feasible" if number else "optimal",
        "cost": cost,
        "detours": instance.size + 1,
        "seconds": seconds,
        "first_plan_seconds": seconds / 9,
        "improvements": [[seconds / 9, 1.3 * cost], [seconds / 3, 1.1 * cost], [seconds, cost]],
        "peak_mb": 80 + number,
        "stats": {"expansions": 9 * instance.size},
    }


def fill(
    folder,
    names,
    sizes,
    seeds,
    *,
    record=made_up_run,
    version="1",
    host="one",
    edition=1,
    **details,
):
    """Every solver runs every instance. `details` are fields of the experiment.

    Another `edition` has other instances under the same names.
    """
    details = {"levels": "water", "conditions": CONDITIONS, "size_name": "detours"} | details
    experiment = Experiment("compare", sizes=list(sizes), **details)
    contenders = [Contender(name, f"{name} {version}", version=version) for name in names]
    level = f"{experiment.levels} {experiment.settings} {edition}"
    instances = [
        Instance(size, seed, f"{level} {size} {seed}", f"{experiment.levels}-{size}-{seed}")
        for size in sizes
        for seed in seeds
    ]
    machine = dict.fromkeys(("processor", "cores", "memory_gb", "system", "python"), "")
    machine |= {"host": host, "packages": {}}
    folder.mkdir(parents=True, exist_ok=True)
    with open_store(folder) as store:
        store.begin(experiment, contenders, "botbench compare")
        store.add_instances(experiment, [(each, "made up") for each in instances])
        for number, contender in enumerate(contenders):
            for instance in instances:
                store.add_run(contender, instance, record(number, instance), machine)
    return folder
