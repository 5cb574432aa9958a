"""Versioned JSON documents.

Parsing a large file blindly takes gigabytes, whatever it holds. So msgspec first cuts it into its
fields, which builds nothing, and then reads each table by its type, up to the first wrong token.
"""

import json
from collections import Counter
from types import GenericAlias
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np

from botbench.core import limits
from botbench.core.errors import InputError, did_you_mean
from botbench.formats.files import AnyPath, as_utf8, naming, read_bytes

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound="BaseModel")

_SMALL_BYTES = 2**20
_MOST_KEYS = 100
_ROOT_CAUSES = ("extra_forbidden", "finite_number")
_MOST_CONTAINERS = {b"{": 2 * limits.MAX_MEDKITS, b"[": limits.MAX_EDGES + 2 * limits.MAX_NODES}
"""In what is parsed without a type, such as a level's items or its nav graph."""
_INFINITY = b"1e999999"
"""Stands in for Python's `Infinity`, which is not JSON."""


def read_json(path: AnyPath) -> Any:
    content = read_bytes(path, limits.MAX_MATRIX_BYTES)
    with naming(path):
        return parse_document(as_utf8(content))


def parse_document(content: bytes) -> Any:
    if len(content) <= _SMALL_BYTES:
        return parse_json(content)
    content = content.replace(b"Infinity", _INFINITY)
    fields = _fields(content)
    if "distances" not in fields and len(content) > limits.MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {limits.MAX_FILE_BYTES / 2**20:g} MB")
    return {key: _field(key, value) for key, value in fields.items()}


def parse_json(content: bytes) -> Any:
    if any(content.count(opening) > most for opening, most in _MOST_CONTAINERS.items()):
        raise InputError("more entries than any level, problem or plan has")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(_not_json(error.lineno, error.colno, error.msg)) from None
    except (RecursionError, ValueError) as error:
        raise InputError(str(error)) from None


def _not_json(line: int, column: int, cause: str) -> str:
    return f"line {line}, column {column}: not valid JSON, or cut off ({cause})"


def _syntax_fault(content: bytes, message: str) -> str:
    cause, _, place = message.removeprefix("JSON is malformed: ").partition(" (byte ")
    end = int(place[:-1]) if place else len(content)
    return _not_json(content.count(b"\n", 0, end) + 1, end - content.rfind(b"\n", 0, end), cause)


class _Key:
    """Stands in for a key while msgspec reads. No two are equal, so a repeated key is kept."""


def _fields(content: bytes) -> dict[str, msgspec.Raw]:
    names: list[str] = []

    def note(_: type, name: str) -> _Key:
        names.append(name)
        if len(names) > _MOST_KEYS:
            raise ValueError("too many keys")
        return _Key()

    try:
        fields = msgspec.json.decode(content, type=dict[_Key, msgspec.Raw], dec_hook=note)
    except msgspec.ValidationError as error:
        raise InputError(f'expected a JSON object with a "format" ({error})') from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(_syntax_fault(content, str(error))) from None
    return _without_repeats(list(zip(names, fields.values(), strict=True)))


class _Row(msgspec.Struct, array_like=True, gc=False):
    """Any list, with its entries skipped."""


def _field(key: str, value: msgspec.Raw) -> Any:
    try:
        match key:
            case "distances" | "seconds" | "damage":
                return _matrix(key, value)
            case "edges":
                return _table(key, value, 4, limits.MAX_EDGES)
            case "medkits":
                return _table(key, value, 2, limits.MAX_MEDKITS)
    except msgspec.ValidationError as error:
        raise _wrong_type(key, error) from None
    with naming(f"{key:.60}"):
        return parse_json(bytes(value).replace(_INFINITY, b"Infinity"))


def _wrong_type(place: str, error: msgspec.ValidationError) -> InputError:
    cause, _, path = str(error).partition(" - at `$")
    return InputError(f"{place}{path[:-1]}: {cause.replace('`', '').lower()}")


def _table(key: str, value: msgspec.Raw, columns: int, most_rows: int) -> Any:
    _check_rows(key, value, most_rows)
    row: Any = GenericAlias(tuple, (float,) * columns)
    return np.array(msgspec.json.decode(value, type=list[row])).reshape(-1, columns)


def _matrix(key: str, value: msgspec.Raw) -> list[Any]:
    _check_rows(key, value, limits.MAX_CITIES)
    msgspec.json.decode(value, type=list[_Row])
    rows = msgspec.json.decode(value, type=list[msgspec.Raw])
    return [_matrix_row(f"{key}[{number}]", bytes(row)) for number, row in enumerate(rows)]


def _matrix_row(place: str, text: bytes) -> Any:
    if (entries := text.count(b",") + 1) > limits.MAX_CITIES:
        raise InputError(f"{place}: {entries:,} is more than the limit of {limits.MAX_CITIES:,}")
    try:
        numbers = msgspec.json.decode(text.replace(_INFINITY, b"null"), type=list[float | None])
    except msgspec.ValidationError as error:
        raise _wrong_type(place, error) from None
    row = np.array(numbers, np.float64)
    if (row >= 2**53).any():  # The problem must see whether an integer would be rounded.
        return json.loads(text)
    return np.where(np.isnan(row), np.inf, row)


def _check_rows(key: str, value: msgspec.Raw, most: int) -> None:
    rows = bytes(value).count(b"[") - 1
    if rows > most:
        raise InputError(f"{key}: {rows:,} is more than the limit of {most:,}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} is given twice")
    return fields


def check_format(document: Any, newest: int) -> dict[str, Any]:
    """Return the document's other fields if this release reads its format."""
    version: Any = document.get("format") if isinstance(document, dict) else None
    if type(version) not in (int, float) or not version >= 1 or version % 1:
        found = "" if version is None else f", not {json.dumps(version, default=str):.40}"
        raise InputError(f'expected a JSON object with "format": {newest}{found}')
    if version > newest:
        raise InputError(f"format {version} is newer than {newest}; upgrade botbench to read it")
    return {key: value for key, value in document.items() if key != "format"}


def validated(model: type[Model], fields: Any) -> Model:
    from pydantic import ValidationError  # A solver's process needs no pydantic.

    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InputError(_first_fault(model, error)) from None


def _first_fault(model: type["BaseModel"], error: "ValidationError") -> str:
    # A misspelt key also makes the right one missing, and the misspelling is the cause.
    # A NaN fails as each type of a union, and only one of those errors says why.
    fault = min(error.errors(), key=lambda fault: fault["type"] not in _ROOT_CAUSES)
    keys = (key for key in fault["loc"] if key not in ("bool", "int", "float"))
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
    cause = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        cause = "unknown key"
        if len(fault["loc"]) == 1:
            cause += f"; {did_you_mean(place[1:], model.model_fields)}"
    return f"{place[1:]}: {cause}" if place else cause
