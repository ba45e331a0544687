"""The handle that a kernel holds on a value: operators emit operations."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NoReturn

from fwgen.ir.truth import NUMBER, Truth, TruthError, check_assignment
from fwgen.ir.values import Constant, KernelError, Kind, Value

if TYPE_CHECKING:
    from fwgen.ir.builder import Builder


@dataclass(eq=False, slots=True)  # not frozen, which would make building one three times as slow
class Expr:
    """A word, a mask register, or a vector seen as lanes of `lane` bits.

    An integer operand stands for itself in every lane. Operations on a known zero fold away, so
    that a formula can be written once and serve at the ragged ends of its data too.
    """

    builder: "Builder"
    value: Value
    lane: int = 64
    truth: Truth = NUMBER

    @property
    def size(self) -> int:
        return self.value.size

    @property
    def is_zero(self) -> bool:
        return isinstance(self.value, Constant) and not any(self.value.data)

    def view(self, lane: int) -> "Expr":
        return Expr(self.builder, self.value, lane, self.truth)

    def as_flag(self) -> "Expr":
        """This bit as the answer to a question, which nothing may then take for data."""
        if not self.truth.bit:
            raise TruthError(f"a flag is 0 or 1, and this is {self.truth}")
        return Expr(self.builder, self.value, self.lane, Truth(self.truth.bit, is_flag=True))

    def named(self, name: str) -> "Expr":
        """Give the value a name for readers of the C."""
        if not isinstance(self.value, Constant):
            self.value.name = name
        return self

    def between(self, low: int, high: int) -> "Expr":
        """State a word's range, ends included, where passes/ranges.py cannot derive it.

        It must hold after a failure too. The tests' interpreter checks it.
        """
        self.value.limits = low, high
        return self

    def apply(self, name: str, *others: "Expr | int") -> "Expr":
        """Emit an operation whose first operand and whose result have this value's type."""
        return self.builder.op(name, self, *others)

    def _operand(self, other: "Expr | int") -> "Expr | int":
        if isinstance(other, int) and self.value.kind is Kind.VECTOR:
            return self.builder.splat(other, self.size, self.lane)
        return other

    def _with_identity_zero(self, name: str, operand: "Expr | int") -> "Expr":
        other = self._operand(operand)
        if _is_zero(other):
            return self
        return other if self.is_zero and isinstance(other, Expr) else self.apply(name, other)

    def __xor__(self, other: "Expr | int") -> "Expr":
        return self._with_identity_zero("xor", other)

    def __or__(self, other: "Expr | int") -> "Expr":
        return self._with_identity_zero("or", other)

    def __add__(self, other: "Expr | int") -> "Expr":
        return self._with_identity_zero("add", other)

    def __and__(self, operand: "Expr | int") -> "Expr":
        other = self._operand(operand)
        if isinstance(other, Expr) and other.is_zero:
            return other
        return self if self.is_zero else self.apply("and", other)

    def __invert__(self) -> "Expr":
        return self ^ -1

    def __sub__(self, other: "Expr | int") -> "Expr":
        return self.apply("sub", self._operand(other))

    def __mul__(self, other: "Expr | int") -> "Expr":
        return self.apply("mul", self._operand(other))

    def _shift(self, name: str, count: "Expr | int") -> "Expr":
        if self.is_zero or _is_zero(count):
            return self
        return self.apply(name if isinstance(count, int) else f"{name}_by", count)

    def __lshift__(self, count: "Expr | int") -> "Expr":
        return self._shift("shl", count)

    def __rshift__(self, count: "Expr | int") -> "Expr":
        return self._shift("shr", count)

    def __bool__(self) -> NoReturn:
        raise KernelError("a run-time value has no truth at generation time; use Builder.when")


def _is_zero(operand: Expr | int) -> bool:
    return operand.is_zero if isinstance(operand, Expr) else operand == 0


@dataclass(frozen=True)
class Carried:
    """A variable, whose value lasts from one pass of a loop to the next."""

    variable: Expr

    def between(self, low: int, high: int) -> "Carried":
        self.variable.between(low, high)
        return self

    def get(self) -> Expr:
        return self.variable.apply("copy").named(f"old_{self.variable.value.name}")

    def set(self, value: Expr | int) -> None:
        check_assignment(self.variable, value)
        self.variable.builder.assign(self.variable.value, value)
