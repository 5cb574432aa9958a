"""The parameters that all generators share, and how settings become checked parameters.

A field such as `gravity_z` is the key `GravityZ`.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from numpy.typing import ArrayLike
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_pascal
from pydantic.fields import FieldInfo

from botbench.core.errors import InputError, did_you_mean
from botbench.core.level import Lights, Physics
from botbench.core.limits import MAX_HEALTH
from botbench.formats.files import naming
from botbench.formats.settings import Setting, fold

MAX_COUNT = 100_000

Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]
Share = Annotated[float, Field(ge=0, le=1)]
Slack = Annotated[float, Field(ge=0, le=100)]
"""It makes the harshest level known to be solvable 1 + Slack times as mild."""
Gravity = Annotated[float, Field(ge=-50_000, le=50_000)]
DamageRate = Annotated[float, Field(ge=0, le=MAX_HEALTH), AfterValidator(int)]
"""The game drops the fraction, and so do we."""

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class CommonParameters(BaseModel):
    """Physics and lights."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        alias_generator=to_pascal,
        populate_by_name=True,
        validate_default=True,
        defer_build=True,
    )

    gravity_x: Gravity = 0
    gravity_y: Gravity = 0
    gravity_z: float = Field(-950, ge=-50_000, le=-1)
    terminal_velocity: float = Field(2500, ge=1, le=100_000)
    ground_friction: float = Field(8, ge=0, le=500)
    light_hue: int = Field(0, ge=0, le=255)
    light_saturation: int = Field(255, ge=0, le=255)
    light_brightness: float = Field(64, ge=0, le=999)
    light_radius: float = Field(64, ge=0, le=999)

    def physics(self, drain: float = 0) -> Physics:
        return Physics(
            gravity=(self.gravity_x, self.gravity_y, self.gravity_z),
            terminal_velocity=self.terminal_velocity,
            ground_friction=self.ground_friction,
            drain=int(drain),
        )

    def lights(self, positions: ArrayLike) -> Lights:
        return Lights(
            positions=positions,  # type: ignore[arg-type]
            hue=self.light_hue,
            saturation=self.light_saturation,
            brightness=self.light_brightness,
            radius=self.light_radius,
        )

    def stored(self) -> dict[str, Any]:
        """What a level records. A file's folder belongs to one machine, so only its name stays."""
        values = {to_pascal(name): value for name, value in self}
        return {key: v.name if isinstance(v, Path) else v for key, v in values.items()}


class ItemParameters(CommonParameters):
    """For the generators that scatter items."""

    num_health_packs: Count = 0
    num_weapons: Count = 0
    num_shields: Count = 0
    num_ammo: Count = 0
    num_mini_health_packs: Count = 0


Parameters = TypeVar("Parameters", bound=CommonParameters)

_SHARED_KEYS = {fold(name) for name in ItemParameters.model_fields}


def parse_parameters(model: type[Parameters], *layers: Mapping[str, Any]) -> Parameters:
    """Check settings, given as text or as Python values. Later ones override earlier ones."""
    fields = model.model_fields
    names = {fold(name): name for name in fields}
    values, places = {}, {}
    latest = {fold(key): (key, value) for layer in layers for key, value in layer.items()}
    for key, value in latest.values():
        name = names.get(fold(key))
        source = f"{value.place}: " if isinstance(value, Setting) else ""
        if name:
            places[name] = f"{source}{to_pascal(name)} = {value!s:.60}".rstrip()
            with naming(places[name]):
                values[name] = _from_text(value, fields[name]) if isinstance(value, str) else value
        elif not _is_for_other_kinds(key, value):
            hint = did_you_mean(key, map(to_pascal, fields))
            raise InputError(f"{source}unknown key {key[:60]!r}; {hint}")
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError(_first_fault(error, places)) from None


def _is_for_other_kinds(key: str, value: Any) -> bool:
    """One file may serve every kind of level, so it may count items that this kind lacks."""
    return isinstance(value, Setting) and value.in_file and fold(key) in _SHARED_KEYS


def _from_text(text: str, field: FieldInfo) -> str | float | None:
    number = text.replace("\N{MINUS SIGN}", "-").strip()
    if not number and field.default is None:
        return None
    if not _NUMBER.fullmatch(number) or field.annotation == Path | None:
        return str(text)
    decimal = float(number.replace(",", "."))
    if _MAYBE_THOUSANDS.fullmatch(number):
        thousands = round(decimal * 1000)
        if "," in number or _allows(field, thousands):
            clear = f"{decimal:g}" if thousands % 10 == 0 else f"{decimal:.4f}"
            raise InputError(f"ambiguous number; write {thousands} or {clear}")
    return decimal


def _allows(field: FieldInfo, number: int) -> bool:
    try:
        TypeAdapter(field.rebuild_annotation()).validate_python(number)
    except ValidationError:
        return False
    return True


def _first_fault(error: ValidationError, places: Mapping[str, str]) -> str:
    fault = error.errors()[0]
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
    if fault["type"] in ("int_parsing", "int_from_float"):
        cause = "must be a whole number"
    elif fault["type"] == "float_parsing":
        cause = "must be a number"
    if not fault["loc"]:
        return cause
    name = str(fault["loc"][0])
    return f"{places.get(name, to_pascal(name))}: {cause}"
