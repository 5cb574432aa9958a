"""The command that repeats an experiment, whether it was started from a shell or from Python."""

import shlex
from collections.abc import Mapping
from typing import Any


def command_line(command: str, levels: str, settings: Mapping[str, Any], **options: Any) -> str:
    """A list repeats its option, and None leaves it out."""
    words = ["botbench", command, levels]
    options["set"] = [f"{key}={'' if value is None else value}" for key, value in settings.items()]
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None:
                words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words)
