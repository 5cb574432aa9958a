"""What all generators put in a level: nav edges, flags, starts and items."""

from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

import numpy as np

from botbench.core.level import Flag, Item, ItemKind, NavGraph, Start, Team, Travel
from botbench.core.ranges import Ints
from botbench.core.sweep import Floats
from botbench.generators.parameters import ItemParameters

_TEAMS: tuple[Team, Team] = (0, 1)

AMMO_OF_WEAPON = {
    "LinkGun": "LinkAmmoPickup",
    "ShockRifle": "ShockAmmoPickup",
    "FlakCannon": "FlakAmmoPickup",
    "RocketLauncher": "RocketAmmoPickup",
    "Minigun": "MinigunAmmoPickup",
    "BioRifle": "BioAmmoPickup",
    "SniperRifle": "SniperAmmoPickup",
}
SHIELDS = ("ShieldPack", "SuperShieldPack")


def shuffled(count: int, rng: np.random.Generator) -> Ints:
    """A random order that needs only `rng.random`, so a new NumPy shuffle changes no level."""
    return np.argsort(rng.random(count), kind="stable")


def both_ways(pairs: Ints, travel: Travel = Travel.WALK) -> Ints:
    return one_way(np.concatenate([pairs, pairs[:, ::-1]]), travel)


def one_way(pairs: Ints, travel: Travel = Travel.WALK) -> Ints:
    return np.column_stack([pairs, np.full(len(pairs), travel)])


def with_bases(nav: NavGraph, flag_nodes: tuple[int, int], spare_spots: Floats) -> dict[str, Any]:
    """A level's `nav`, `flags` and `starts`. A team starts at its flag, or at a spare spot by it.

    `spare_spots` holds, for red and then for blue, rows of x, y, z measured from the flag.
    """
    each = spare_spots.shape[1]
    spares = len(nav.points) + np.arange(2 * each).reshape(2, each)
    points = np.vstack([nav.points, *(nav.points[list(flag_nodes), None] + spare_spots)])
    links = np.column_stack([np.repeat(flag_nodes, each), spares.ravel()])
    homes = np.column_stack([flag_nodes, spares]).tolist()
    return {
        "nav": NavGraph(points=points, edges=np.vstack([nav.edges, both_ways(links)])),
        "flags": [Flag(node=flag_nodes[team], team=team) for team in _TEAMS],
        "starts": [Start(node=node, team=team) for team in _TEAMS for node in homes[team]],
    }


def place_starts(count: int, free_nodes: Iterator[int]) -> tuple[Start, ...]:
    return tuple(Start(node=node) for node in islice(free_nodes, count))


def place_items(
    parameters: ItemParameters, free_nodes: Iterator[int], points: Floats
) -> tuple[Item, ...]:
    """One item a spot. Use up `free_nodes` in order of importance. The rest are left out."""
    ammo = list(AMMO_OF_WEAPON.values())[: parameters.num_weapons or None]
    wanted: list[tuple[ItemKind, int, list[str]]] = [
        ("health_pack", parameters.num_health_packs, [""]),
        ("weapon", parameters.num_weapons, list(AMMO_OF_WEAPON)),
        ("shield", parameters.num_shields, list(SHIELDS)),
        ("ammo", parameters.num_ammo, ammo),
        ("mini_health_pack", parameters.num_mini_health_packs, [""]),
    ]
    return tuple(
        Item(kind=kind, position=points[node].tolist(), node=node, variant=variant)
        for kind, count, variants in wanted
        for node, variant in zip(islice(free_nodes, count), cycle(variants))
    )
