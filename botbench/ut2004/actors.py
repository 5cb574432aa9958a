"""How the game names and places things: by class, and by their centres where we use their feet."""

import re
from collections.abc import Sequence

from botbench.core.errors import InputError
from botbench.core.level import Item, ItemKind
from botbench.core.rules import BODY_HEIGHT
from botbench.generators.placement import AMMO_OF_WEAPON, SHIELDS

BODY_CENTRE = BODY_HEIGHT / 2
NAV_HEIGHT = 43.0
PICKUP_HEIGHT = 45.0
FLAG_BASE_HEIGHT = 80.0
STOCK_VARIANTS = (*AMMO_OF_WEAPON, *AMMO_OF_WEAPON.values(), *SHIELDS)
_DEFAULT_VARIANTS = {
    "health_pack": "HealthPack",
    "mini_health_pack": "MiniHealthPack",
    "weapon": "LinkGun",
    "ammo": "LinkAmmoPickup",
    "shield": "ShieldPack",
}


def raised(point: Sequence[float], height: float) -> tuple[float, float, float]:
    return float(point[0]), float(point[1]), float(point[2]) + height


def variant_of(item: Item) -> str:
    """A level file is free text, and this goes into T3D and protocol lines."""
    if not re.fullmatch(r"([A-Za-z]\w{0,62})?", item.variant, re.ASCII):
        raise InputError(f"the item variant {item.variant[:70]!r} is not the name of a game class")
    return item.variant or _DEFAULT_VARIANTS[item.kind]


def pickup_class(item: Item) -> str:
    if item.kind in ("weapon", "ammo"):
        return f"XWeapons.{variant_of(item).removesuffix('Pickup')}Pickup"
    return f"XPickups.{variant_of(item)}"


def kind_of(class_name: str) -> tuple[ItemKind, str] | None:
    """The kind and variant for one of the game's pickup classes, or None if we have no such."""
    package, _, name = class_name.rpartition(".")
    if name.lower() in ("healthpack", "minihealthpack"):
        return "health_pack" if name.lower() == "healthpack" else "mini_health_pack", ""
    if name.lower().endswith("shieldpack"):
        return "shield", name
    if name.lower().endswith("ammopickup"):
        return "ammo", name
    return ("weapon", name.removesuffix("Pickup")) if package.lower() == "xweapons" else None
