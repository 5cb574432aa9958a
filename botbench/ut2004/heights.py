"""The game places things by their centres and we by their feet. These are the differences."""

from collections.abc import Sequence

from botbench.core.rules import BODY_HEIGHT

BODY_CENTRE = BODY_HEIGHT / 2
NAV_HEIGHT = 43.0
PICKUP_HEIGHT = 45.0
FLAG_BASE_HEIGHT = 80.0


def raised(point: Sequence[float], height: float) -> tuple[float, float, float]:
    return float(point[0]), float(point[1]), float(point[2]) + height
