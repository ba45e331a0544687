"""Breaks long lines of C."""

import re
from collections.abc import Iterator

_WIDTH = 100
_WIDEST_MARGIN = 44
_TOKEN = re.compile(r"[()]|(?:,| [=^|&+-]) ")


def wrapped_code(code: str, indent: str) -> Iterator[str]:
    """Each break is as far outside brackets, and then as late, as it can be; a comma is best.

    What follows it is aligned with the start of its list or its sum.
    """
    line, starts = indent + code, [len(indent) + 4]
    while len(line) > _WIDTH:
        breaks, open_at = [], list(starts)
        for token in _TOKEN.finditer(line, 0, _WIDTH + 1):
            if token[0] == "(":
                open_at.append(token.end())
            elif token[0] == ")":
                open_at.pop()
            elif token[0] == " = ":
                open_at[-1] = token.end()
            else:
                is_loose = token[0] not in (" + ", " - ")
                rank = is_loose, -len(open_at), token[0] == ", "
                breaks.append((rank, token.end(), list(open_at)))
        if not breaks:
            break
        _, end, starts = max(breaks)
        yield line[: end - 1]
        margin = starts[-1] if starts[-1] <= _WIDEST_MARGIN else len(indent) + 4
        line = " " * margin + line[end:]
    yield line
