"""Levels as versioned JSON."""

import json
from typing import Any

from botbench.core.level import Level
from botbench.formats.documents import check_format, read_json, validated
from botbench.formats.files import AnyPath, naming, write_text

FORMAT = 1


def level_from_document(document: Any) -> Level:
    return validated(Level, check_format(document, FORMAT))


def level_text(level: Level) -> str:
    """One field a line, so that the head of the file stays readable."""
    fields = {"format": FORMAT} | level.model_dump()
    lines = (
        f'"{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in fields.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def load_level(path: AnyPath) -> Level:
    """Read a level that `generate` or `save_level` wrote."""
    document = read_json(path)
    with naming(path):
        return level_from_document(document)


def save_level(level: Level, path: AnyPath) -> None:
    """Write a level as JSON."""
    write_text(path, level_text(level))
