"""What some trials came to. Tallies add up to the same in any order and any grouping."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

OUTCOMES = ("decoded", "stuck", "wrong")  # as in trial.h
KEPT_FAILURES = 20
_OUTCOME_CODES = 4


@dataclass(frozen=True)
class Tally:
    """`done` has the trials' numbers, as sorted spans [start, stop) that do not touch."""

    done: tuple[tuple[int, int], ...] = ()
    stuck: int = 0  # ended with a syndrome other than zero
    wrong: int = 0  # explained the syndrome with another error
    iterations: Mapping[int, int] = field(default_factory=dict)  # of the trials that decoded
    failing: tuple[int, ...] = ()  # the lowest numbers

    @property
    def trials(self) -> int:
        return sum(stop - start for start, stop in self.done)

    @property
    def failures(self) -> int:
        return self.stuck + self.wrong

    @property
    def iterations_in_all(self) -> int:
        return sum(used * count for used, count in self.iterations.items())

    @property
    def end(self) -> int:
        return self.done[-1][1] if self.done else 0

    def __add__(self, other: "Tally") -> "Tally":
        spans: list[tuple[int, int]] = []
        for start, stop in sorted(self.done + other.done):
            if spans and start < spans[-1][1]:
                raise ValueError(f"trial {start} would be counted twice")
            spans.append((spans.pop()[0] if spans and start == spans[-1][1] else start, stop))
        return Tally(
            tuple(spans),
            self.stuck + other.stuck,
            self.wrong + other.wrong,
            dict(sorted((Counter(self.iterations) + Counter(other.iterations)).items())),
            tuple(sorted(self.failing + other.failing)[:KEPT_FAILURES]),
        )

    def missing(self, wanted: range) -> Iterator[range]:
        """`wanted` holds all that is done."""
        at = wanted.start
        for start, stop in (*self.done, (wanted.stop, wanted.stop)):
            if at < start:
                yield range(at, start)
            at = stop


def read_record(record: int) -> tuple[str, int]:
    """The outcome and the iterations."""
    iterations, outcome = divmod(record, _OUTCOME_CODES)
    return OUTCOMES[outcome], iterations


def tally_of(first: int, records: Sequence[int]) -> Tally:
    outcomes, iterations = Counter[str](), {}
    for record, count in sorted(Counter(records).items()):
        outcome, used = read_record(record)
        outcomes[outcome] += count
        if outcome == "decoded":
            iterations[used] = count
    numbers = (number for number, record in enumerate(records, first) if record % _OUTCOME_CODES)
    failing = islice(numbers, min(KEPT_FAILURES, len(records) - outcomes["decoded"]))
    done = ((first, first + len(records)),)
    return Tally(done, outcomes["stuck"], outcomes["wrong"], iterations, tuple(failing))
