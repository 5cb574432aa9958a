"""How to call a planner program, and how to understand it. A `planner.toml` holds one recipe."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictInt,
    StringConstraints,
    field_validator,
    model_validator,
)

from botbench.formats.commands import check_command, split_command
from botbench.pddl import check_encoding
from botbench.planning.protocol import Scope

PLACEHOLDERS = ("domain", "problem", "sas", "plan", "seconds", "seed", "python", "here")

Outcome = Literal["unsolvable", "gave_up", "timeout", "unsupported", "out_of_memory"]
_Text = Annotated[str, StringConstraints(min_length=1, pattern=r"^[^\x00]*$")]


def _one_group(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    if groups != 1:
        raise ValueError("the pattern needs one pair of parentheses, around the number")
    return pattern


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    command: list[_Text] = Field(min_length=1)
    encoding: Annotated[str, AfterValidator(check_encoding)]
    stdin: Literal["{sas}", "{problem}"] | None = None
    plan: _Text | None = None
    """A pattern for the plan files, if the command has no `{plan}` to say where they go."""
    optimal: bool = False
    cost_limit: int = Field(2**29, ge=2**8, le=2**62)
    outcomes: dict[Outcome, list[StrictInt | _Text]] = {}
    """The exit codes and printed phrases that explain a run without a plan."""
    stats: dict[str, Annotated[str, AfterValidator(_one_group)]] = {}
    version: str = ""
    install: str = ""

    @field_validator("command", mode="before")
    @classmethod
    def _split(cls, command: Any) -> Any:
        return split_command(command)

    @field_validator("command")
    @classmethod
    def _check_command(cls, command: list[str]) -> list[str]:
        return check_command(command, PLACEHOLDERS)

    @property
    def scope(self) -> Scope:
        """A planner that reads our ground task is spared its own translator."""
        return Scope.TUNED if self.uses("sas") else Scope.GENERAL

    @field_validator("plan")
    @classmethod
    def _check_plan(cls, pattern: str) -> str:
        if re.search(r"[/\\]|\*\*", pattern) or not pattern.strip("."):
            raise ValueError("expected a file name in the planner's working folder, such as *.soln")
        return pattern

    @model_validator(mode="after")
    def _check_input(self) -> Self:
        if not (self.uses("problem") or self.uses("sas")):
            raise ValueError("command: name the planner's input, as in planner {domain} {problem}")
        return self

    def uses(self, placeholder: str) -> bool:
        return any(f"{{{placeholder}}}" in word for word in (*self.command, self.stdin or ""))

    def outcome(self, exit_code: int, log: str) -> Outcome | None:
        """Why there is no plan. Any other cause outranks a claim that none exists."""
        for outcome, signs in sorted(self.outcomes.items(), key=lambda o: o[0] == "unsolvable"):
            if any(sign in log if isinstance(sign, str) else sign == exit_code for sign in signs):
                return outcome
        return None

    def read_stats(self, log: str) -> dict[str, float]:
        """The last number that each pattern finds."""
        stats = {}
        for name, pattern in self.stats.items():
            for text in re.findall(pattern, log):
                if re.fullmatch(r"\d{1,30}(\.\d*)?(e-\d+)?", text, re.ASCII):
                    stats[name] = int(text) if text.isdigit() else float(text)
        if "search_milliseconds" in stats:
            stats["search_seconds"] = stats.pop("search_milliseconds") / 1000
        return stats
