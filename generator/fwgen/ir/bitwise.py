"""What a formula may use if it is to serve in both software and hardware."""

from typing import Literal, Protocol, Self, TypeVar


class Bitwise(Protocol):
    """An `Expr` or a `Net`."""

    def __invert__(self) -> Self: ...

    def __xor__(self, other: Self, /) -> Self: ...

    def __and__(self, other: Self, /) -> Self: ...

    def apply(self, name: Literal["and_not"], other: Self, /) -> Self: ...


Bits = TypeVar("Bits", bound=Bitwise)
