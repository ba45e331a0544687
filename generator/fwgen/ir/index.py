"""Loop indices whose range is known at generation time."""

from dataclasses import dataclass, field

from fwgen.ir.values import Value


@dataclass(eq=False)
class Sweep:
    """A loop of `count` passes. Its counter goes up by `step`, so that it can be a byte offset."""

    counter: Value
    count: int
    step: int = 1
    strides: set[int] = field(default_factory=set)  # of the addresses that use the counter


class Uneven(Exception):  # noqa: N818 - a signal to Builder.sweep, not an error
    """A comparison holds in only some passes: the loop must be cut before pass `at`."""

    def __init__(self, sweep: Sweep, at: int) -> None:
        super().__init__(at)
        self.sweep, self.at = sweep, at


@dataclass(frozen=True)
class Index:
    """`first + stride * n` in pass n. A loop body can treat it as an integer."""

    sweep: Sweep
    first: int
    stride: int

    def __add__(self, other: int) -> "Index":
        return Index(self.sweep, self.first + other, self.stride)

    __radd__ = __add__

    def __sub__(self, other: int) -> "Index":
        return self + -other

    def __rsub__(self, other: int) -> "Index":
        return self * -1 + other

    def __mul__(self, factor: int) -> "Index":
        return Index(self.sweep, self.first * factor, self.stride * factor)

    __rmul__ = __mul__

    def _exact_stride(self, divisor: int) -> int:
        if self.stride % divisor:
            raise ValueError(f"a stride of {self.stride} is no multiple of {divisor}")
        return self.stride // divisor

    def __floordiv__(self, divisor: int) -> "Index":
        return Index(self.sweep, self.first // divisor, self._exact_stride(divisor))

    def __mod__(self, divisor: int) -> int:
        self._exact_stride(divisor)
        return self.first % divisor

    def __lt__(self, bound: int) -> bool:
        below = self.first < bound
        if below == (self.first + self.stride * (self.sweep.count - 1) < bound):
            return below
        distance = bound - 1 - self.first if below else self.first - bound
        raise Uneven(self.sweep, distance // abs(self.stride) + 1)

    def __ge__(self, bound: int) -> bool:
        return not self < bound

    def __le__(self, bound: int) -> bool:
        return self < bound + 1

    def __gt__(self, bound: int) -> bool:
        return not self <= bound


Position = int | Index
