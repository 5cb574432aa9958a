"""Levels as versioned JSON."""

import json
from typing import Any

from botbench.core.level import Level
from botbench.formats.documents import check_format, validated
from botbench.formats.files import AnyPath, naming, write_text
from botbench.formats.large_json import read_large_json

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
    document = read_large_json(path)
    with naming(path):
        return level_from_document(document)


def save_level(level: Level, path: AnyPath) -> None:
    write_text(path, level_text(level))
