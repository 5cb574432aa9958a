"""Touching, straight from its definition."""

import numpy as np

from botbench.core.rules import BODY_HEIGHT, BODY_RADIUS


def touching(feet, boxes):
    gaps = np.maximum(
        np.maximum(boxes[:, :2] - feet[:, None, :2], feet[:, None, :2] - boxes[:, 3:5]), 0
    )
    heights = feet[:, None, 2]
    level_with = (heights < boxes[:, 5]) & (heights + BODY_HEIGHT > boxes[:, 2])
    return ((np.linalg.norm(gaps, axis=2) < BODY_RADIUS) & level_with).any(axis=1)
