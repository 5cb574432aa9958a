"""Starts and items on free spots: one object a spot, and the important ones first."""

from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np
from numpy.typing import NDArray

from botbench.core.level import Item, ItemKind, Start
from botbench.generators.parameters import ItemParameters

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


def place_starts(count: int, free_nodes: Iterator[int]) -> tuple[Start, ...]:
    return tuple(Start(node=node) for node in islice(free_nodes, count))


def place_items(
    parameters: ItemParameters, free_nodes: Iterator[int], points: NDArray[np.float64]
) -> tuple[Item, ...]:
    """Use up `free_nodes` in order of importance. What finds no spot is left out."""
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
