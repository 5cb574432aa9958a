"""The template language: `%name%` placeholders, and lists between `%begin x%` and `%end x%`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from botbench.core.errors import InputError, did_you_mean

Values = Mapping[str, Any]
"""By lower-case name: text, a number, a truth value, or a list of more values."""

_DIRECTIVE = re.compile(r"\s*%(begin|end|at)\s+(\w+)\s*%\s*", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"%(\w*)%")
_BRACKET = re.compile(r"\s*(begin|end)\s+(\w+)", re.IGNORECASE)


@dataclass
class Line:
    number: int
    pieces: list[str]
    """Text and placeholders in turn."""


@dataclass
class Repeat:
    number: int
    name: str
    body: list["Line | Repeat"] = field(default_factory=list)


class Template:
    """One kind of object. `anchor` names the kind beside which an added object is placed."""

    def __init__(self, text: str, source: object) -> None:
        self.source = source
        self.anchor: str | None = None
        lines = list(enumerate(text.rstrip().splitlines(), 1))
        self._body = self._parse(lines)
        self._check_sections(lines)

    def render(self, values: Values) -> Iterator[str]:
        """The object's lines. Inside a list, the values around it stay in reach."""
        return self._render(self._body, values, values)

    def _parse(self, lines: list[tuple[int, str]]) -> list[Line | Repeat]:
        open_lists = [Repeat(0, "")]
        for number, text in lines:
            inner = open_lists[-1]
            directive = _DIRECTIVE.fullmatch(text)
            if not directive:
                inner.body.append(self._line(number, text))
                continue
            word, name = directive[1].lower(), directive[2]
            if word == "at" and self.anchor:
                raise self._fault(number, "a template has only one %at ...% line")
            if word == "at":
                self.anchor = name
            elif word == "begin":
                open_lists.append(Repeat(number, name.lower()))
                inner.body.append(open_lists[-1])
            elif name.lower() == inner.name:
                open_lists.pop()
            else:
                raise self._fault(number, f"%end {name}% does not match the last %begin ...%")
        if len(open_lists) > 1:
            inner = open_lists[-1]
            raise self._fault(inner.number, f"%begin {inner.name}% has no %end {inner.name}%")
        return open_lists[0].body

    def _line(self, number: int, text: str) -> Line:
        pieces = _PLACEHOLDER.split(text.rstrip())
        if any("%" in piece for piece in pieces[::2]):
            raise self._fault(number, "a lone %; write %name% for a value or %% for the sign")
        pieces[1::2] = [name.lower() for name in pieces[1::2]]
        return Line(number, pieces)

    def _check_sections(self, lines: list[tuple[int, str]]) -> None:
        """An object that is cut off would swallow the next one in the exported file."""
        open_sections: list[tuple[int, str]] = []
        for number, text in lines:
            if not (bracket := _BRACKET.match(text)):
                continue
            word, section = bracket[1].lower(), bracket[2].title()
            if word == "begin":
                open_sections.append((number, section))
            elif not open_sections or open_sections.pop()[1] != section:
                raise self._fault(number, f"End {section} does not match the last Begin")
            if (word, section) == ("begin", "Actor") and "%name%" not in text.lower():
                raise self._fault(number, "an actor needs Name=%name%, so that names are unique")
        for number, section in open_sections:
            raise self._fault(number, f"Begin {section} has no End {section}")

    def _render(self, body: list[Line | Repeat], values: Values, row: Values) -> Iterator[str]:
        for part in body:
            if isinstance(part, Line):
                yield self._fill(part, values)
                continue
            rows = row.get(part.name)
            if not isinstance(rows, list):
                raise self._unknown(part.number, "list", part.name, row)
            for index, inner in enumerate(rows):
                yield from self._render(part.body, {**values, "index": index, **inner}, inner)

    def _fill(self, line: Line, values: Values) -> str:
        pieces = line.pieces.copy()
        for place in range(1, len(pieces), 2):
            value = values.get(pieces[place]) if pieces[place] else "%"
            if value is None or isinstance(value, list):
                raise self._unknown(line.number, "value", pieces[place], values)
            pieces[place] = f"{value + 0.0:.6f}" if isinstance(value, float) else str(value)
        return "".join(pieces)

    def _unknown(self, number: int, what: str, name: str, values: Values) -> InputError:
        known = [key for key in values if isinstance(values[key], list) == (what == "list")]
        hint = f"; {did_you_mean(name, known)}" if known else ""
        return self._fault(number, f"there is no {what} called {name} here{hint}")

    def _fault(self, number: int, cause: str) -> InputError:
        return InputError(f"{self.source}, line {number}: {cause}")
