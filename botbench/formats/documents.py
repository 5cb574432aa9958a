"""Versioned JSON documents, validated by pydantic."""

import json
from collections import Counter
from typing import TYPE_CHECKING, Any, TypeVar

from botbench.core.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound="BaseModel")


def parse_json(content: bytes) -> Any:
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno}: not valid JSON, or cut off ({error.msg})"
        ) from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save the file as UTF-8") from None
    except (RecursionError, ValueError) as error:
        raise InputError(str(error)) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {key!r} is given twice")
    return fields


def check_format(document: Any, newest: int) -> dict[str, Any]:
    """Return the document's other fields if this release reads its format."""
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f'expected a JSON object with "format": {newest}')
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
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        cause = "unknown key"
        if len(fault["loc"]) == 1:
            cause += f"; {did_you_mean(place[1:], model.model_fields)}"
    return f"{place[1:]}: {cause}" if place else cause
