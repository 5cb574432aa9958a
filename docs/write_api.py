"""Writes api.md from the docstrings of the public names: `python docs/write_api.py`."""

import inspect
from enum import Enum
from pathlib import Path
from typing import Any

import botbench

PAGE = Path(__file__).with_name("api.md")
HEAD = """# Python reference

`docs/write_api.py` writes this page from the docstrings. Import every name from `botbench`.
`help(name)` also shows its types, defaults and keyword options.
"""
SECTIONS = {
    "Problems and levels": ("core", "formats", "families", "kinds", "sources", "generate"),
    "Solving": ("planning", "adapters", "api", "testing"),
    "Experiments": ("experiments",),
    "Bots": ("sim", "ut2004"),
}
"""A name goes under the first heading that lists a part of its module's path."""


def page() -> str:
    entries: dict[str, list[str]] = {heading: [] for heading in SECTIONS}
    for name in sorted(botbench.__all__, key=str.lower):
        export = getattr(botbench, name)
        path = set(export.__module__.split("."))
        heading = next(heading for heading, parts in SECTIONS.items() if path & set(parts))
        entries[heading].append(f"- `{name}{_parameters(export)}`: {summary(export)}\n")
    return HEAD + "".join(f"\n## {key}\n\n{''.join(lines)}" for key, lines in entries.items())


def summary(export: Any) -> str:
    """The docstring's first paragraph."""
    return " ".join((export.__doc__ or "").strip().partition("\n\n")[0].split())


def _parameters(export: Any) -> str:
    """Those that can be given by position."""
    if isinstance(export, type) and (
        issubclass(export, Enum | Exception)
        or inspect.isabstract(export)
        or getattr(export, "_is_protocol", False)
    ):
        return ""
    parameters = inspect.signature(export).parameters.values()
    shown = [
        "*" * (each.kind == each.VAR_POSITIONAL) + each.name
        for each in parameters
        if each.kind < each.KEYWORD_ONLY
    ]
    return f"({', '.join(shown + ['...'] * (len(shown) < len(parameters)))})"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
