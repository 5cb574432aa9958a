"""Corridors with side shafts whose segments are all different."""

import random

from botbench.core.detour import DetourProblem


def shaft_problem(shafts, damage, shaft_damage, seed, contracted=False):
    """Each shaft ends at two medkits. Every segment's cost and damage vary by up to 10%."""
    rng = random.Random(seed)

    def segment(*typical):
        return [round(value * rng.uniform(0.9, 1.1)) for value in typical]

    corridor = [segment(768, damage) for _ in range(shafts + 1)]
    sides = [[0, 0], *(segment(256, shaft_damage) for _ in range(shafts)), [0, 0]]
    links = list(_crossings(corridor, sides) if contracted else _segments(corridor, sides))
    return DetourProblem(
        health=100,
        max_health=100,
        start=0,
        flag=shafts + 1,
        home=0,
        edges=links + [[second, first, cost, hurt] for first, second, cost, hurt in links],
        medkits=[[shaft, 25] for shaft in range(1, shafts + 1) for _ in range(2)],
    )


def _segments(corridor, sides):
    for end, side in enumerate(sides):
        junction = len(sides) + end
        yield [end, junction, *side]
        if end < len(corridor):
            yield [junction, junction + 1, *corridor[end]]


def _crossings(corridor, sides):
    for first, (cost, hurt) in enumerate(sides):
        for second in range(first + 1, len(sides)):
            cost, hurt = cost + corridor[second - 1][0], hurt + corridor[second - 1][1]
            if hurt >= 100:
                break
            yield [first, second, cost + sides[second][0], hurt + sides[second][1]]
