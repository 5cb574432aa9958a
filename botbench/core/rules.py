"""The game's rules, shared by the planning model and the simulator.

Lengths are in Unreal units and times in game seconds.
"""

import math

RUN_SPEED = 440.0
BODY_RADIUS = 25.0
BODY_HEIGHT = 88.0
STEP_HEIGHT = 35.0

FULL_HEALTH = 100
SUPER_HEALTH = 199
MEDKIT_HEAL = 25
VIAL_HEAL = 5
HEALS = {"health_pack": MEDKIT_HEAL, "mini_health_pack": VIAL_HEAL}
HEALS_UP_TO = {"health_pack": FULL_HEALTH, "mini_health_pack": SUPER_HEALTH}
RESPAWN_SECONDS = 30.0
PICKUP_REACH = BODY_RADIUS + 32.0
FLAG_REACH = BODY_RADIUS + 48.0

JUMP_SPEED = 340.0
SECOND_JUMP_SPEED = 415.0

DECISION_SECONDS = 0.25
THINKING_SECONDS = 2.0
PAIN_SECONDS = 1.0


def pain_hits(seconds_inside: float) -> int:
    """A pain volume hits on entry and then once a second."""
    return 1 + math.floor(seconds_inside / PAIN_SECONDS)


def crossing_damage(wet_length: float, damage_per_second: int) -> int:
    """What it costs to run, without a pause, through one unbroken stretch of liquid."""
    return damage_per_second * pain_hits(wet_length / RUN_SPEED) if wet_length > 0 else 0
