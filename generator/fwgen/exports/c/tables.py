"""Tables as the rows of a C initializer."""

from collections.abc import Iterable

from fwgen.library import Table

_ROW = 32  # bytes
_COUNTS = (2, 4, 8, 16, 32, 64)  # the macro for each doubles the one before


def rows_of(table: Table, macro_prefix: str) -> list[str]:
    """A short pattern is written once. Zeros at the end are left to the compiler."""
    if (count := _repeats(table.data)) > 1:
        return [f"{macro_prefix}_X{count}({_listed(table.data[: len(table.data) // count])})"]
    used = table.data.rstrip(b"\0") or b"\0"
    return [_listed(used[at : at + _ROW]) for at in range(0, len(used), _ROW)]


def repeat_counts(tables: Iterable[Table]) -> list[int]:
    """Those whose macros are needed."""
    most = max((_repeats(table.data) for table in tables), default=1)
    return [count for count in _COUNTS if count <= most]


def _repeats(data: bytes) -> int:
    patterns = {count: data[: len(data) // count] for count in _COUNTS}
    fitting = (n for n, x in patterns.items() if len(x) <= _ROW and any(x) and x * n == data)
    return max(fitting, default=1)


def _listed(data: bytes) -> str:
    return ",".join(map(str, data))
