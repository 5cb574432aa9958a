"""Plans as JSON, and tours as the lists of numbers that other tools write."""

import re
from typing import Any

from botbench.core.errors import InputError


def plan_from_document(document: Any) -> list[Any]:
    """A bare list, or an object with a `plan`, such as a line of `botbench solve --json`."""
    plan = document.get("plan") if isinstance(document, dict) else document
    if not isinstance(plan, list):
        raise InputError('expected a list of steps, or an object with one under "plan"')
    return plan


def tour_from_text(text: str) -> list[int]:
    """Cities counted from 0, or from 1 in a TSPLIB tour file."""
    head, section, body = text.rpartition("TOUR_SECTION")
    cities: list[int] = []
    for number, line in enumerate(body.splitlines(), 1 + head.count("\n")):
        for word in re.findall(r"[^\s,;]+", line.partition("#")[0]):
            if section and word in ("-1", "EOF"):
                return cities
            if not re.fullmatch(r"[0-9]{1,9}", word):
                raise InputError(f"line {number}: {word[:40]!r} is not the number of a city")
            cities.append(int(word) - bool(section))
    return cities
