"""Reference, baseline and best bots."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # mypy checks each of our bots against the protocol.
    from botbench.bots import ballistic, baselines, interval, planner, survivor, tour
    from botbench.sim.protocol import Bot

    _BOTS: tuple[type[Bot], ...] = (
        ballistic.Ballistic,
        baselines.Direct,
        baselines.Nearest,
        interval.Interval,
        planner.PlannerBot,
        survivor.Survivor,
        tour.Tour,
    )
