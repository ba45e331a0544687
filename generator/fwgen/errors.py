"""Errors that the user can mend. The command line prints them and exits with 2."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One fault in the input: where it is, what is wrong and what to do."""

    place: str
    fact: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.place}: {self.fact}\n  {self.remedy}"


class InputError(Exception):
    """Bad input or a missing prerequisite, with every fault that was found."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems
