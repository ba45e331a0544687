"""The measured blocks of a page, each between `<!-- measured: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Iterable, Mapping, Sequence

_BLOCK = re.compile(r"(<!-- measured: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def with_blocks(page: str, blocks: Mapping[str, str]) -> str:
    def replaced(block: re.Match[str]) -> str:
        opening, name, closing = block.groups()
        return f"{opening}{blocks[name]}\n{closing}" if name in blocks else block[0]

    return _BLOCK.sub(replaced, page)


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    first, *rest = (f"| {' | '.join(map(str, row))} |" for row in (heading, *rows))
    return "\n".join((first, "|---" * len(heading) + "|", *rest))
