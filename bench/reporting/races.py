"""Turns what bench/samplers prints into a table, with a column for each target."""

import re

from reporting.pages import table

_ROW = re.compile(
    r"^(.+?) +(avx\S+) +(\d+) +\d+ +([\d.]+)x +(?:([\d.]+)x (met|missed))?", re.MULTILINE
)


def race_table(output: str) -> str:
    cells: dict[str, dict[str, str]] = {}
    for kernel, target, ticks, ratio, goal, verdict in _ROW.findall(output):
        own = cells.setdefault(kernel, {})
        if target in own:
            raise SystemExit(f"two races are called '{kernel}'; give each a label of its own")
        mark = "**" * (verdict == "missed")
        own[target] = f"{mark}{ratio}{mark}" + f" of {goal}" * bool(goal) + f" ({int(ticks):,})"
    if not cells:
        raise SystemExit("the benchmark printed no row that can be read")
    targets = list(next(iter(cells.values())))
    rows = ([kernel, *(own.get(each, "") for each in targets)] for kernel, own in cells.items())
    return table(["Kernel", *(f"`{each}`" for each in targets)], rows)
