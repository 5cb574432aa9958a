from statistics import median
from types import SimpleNamespace

import pytest

from botbench.experiments.results.columns import Column
from botbench.experiments.results.records import BotRun, SolverRun, as_json


def test_a_new_column_is_stored_listed_and_empty_in_earlier_runs():
    stops = Column("stops", "Stops", summary=median, measure=lambda result: len(result.plan))

    class Extended(SolverRun):
        columns = SolverRun.columns | {"stops": stops}

    record = Extended.record_of(SimpleNamespace(plan=[0, 2, 1], solved=True))
    who = {"solver": "a", "family": "maze", "size": 3, "seed": 0}
    new, old = Extended(**who, **record), Extended(**who)
    assert (as_json(new)["stops"], as_json(old)["stops"]) == (3, None)
    assert stops.summarise([new, old]) == 3


@pytest.mark.parametrize(
    ("name", "episodes", "ends"),
    [
        ("deaths", [{"deaths": count} for count in (0, 0, 0, 1)], (0, 1.0456)),
        ("survived", [{"survived": time, "seconds": 60} for time in (60, 60, 10)], (0, 60)),
        ("island_share", [{"islands": n, "reachable_islands": 9} for n in (9, 9, 1)], (0, 1)),
        ("never_died", [{"deaths": 0}] * 3, (0.2924, 1)),
    ],
)
def test_an_interval_holds_only_possible_values(name, episodes, ends):
    estimate = BotRun.columns[name].estimate([BotRun(status="finished", **e) for e in episodes])
    assert (estimate.low, estimate.high) == pytest.approx(ends, abs=1e-4)
