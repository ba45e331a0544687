"""One copy of the routines that similar targets print alike.

Only the text is shared: each target's file includes it under that target's own names, so each
object stands alone, and a shared routine may call one that differs.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_MARK = "\0"
_MACRO = "BY_TARGET"


@dataclass(frozen=True)
class Piece:
    """Whole lines of a file. `declaration` must come before any use of `name` that they follow."""

    name: str
    text: str
    declaration: str = ""


def by_target(number: int) -> str:
    """For a piece's text: a number that need not be the same for the piece to be shared."""
    return f"{_MARK}{number}{_MARK}"


def joined(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces).replace(_MARK, "")


def share(pieces: Mapping[str, Sequence[Piece]], file: str) -> tuple[str, dict[str, str]]:
    """The text of `file`, and the code that is left to each target, by its symbol."""
    parts = [{piece.name: piece.text.split(_MARK) for piece in own} for own in pieces.values()]
    common = {
        name: _merged([own[name] for own in parts])
        for name, first in parts[0].items()
        if all(own.get(name, [])[::2] == first[::2] for own in parts)
    }
    text = "".join(common.values())
    used = set(re.findall(r"\w+", text))
    code = {}
    for symbol, own in pieces.items():
        rest = [piece for piece in own if piece.name not in common]
        code[symbol] = "".join(
            [
                *(
                    f"{each.declaration}\n"
                    for each in rest
                    if each.declaration and each.name in used
                ),
                f"#define {_MACRO}({', '.join(pieces)}) {symbol}\n",
                f'#include "{file}"\n#undef {_MACRO}\n\n',
                joined(rest),
            ]
        )
    return text, code


def _merged(texts: Sequence[Sequence[str]]) -> str:
    return "".join(
        each[0] if len(set(each)) == 1 else f"{_MACRO}({', '.join(each)})"
        for each in zip(*texts, strict=True)
    )
