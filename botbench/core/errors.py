"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message is one line that names the file, the place and the cause."""


class Failure(RuntimeError):
    """The input was fine but the job could not be done, as when a server hangs up."""


class IllegalPlan(ValueError):
    """A plan that breaks the rules of its problem."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of an error message: the nearest known word, or all of them if none is near."""
    spellings = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower()[:100], spellings, n=1, cutoff=0.5)
    if nearest:
        return f"did you mean {spellings[nearest[0]]}?"
    return f"choose from {', '.join(spellings.values())}"
