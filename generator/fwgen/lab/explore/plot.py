"""Draws an exploration: each candidate's cost, with the best trade-offs ringed."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from fwgen.lab.explore import Exploration
from fwgen.lab.explore.methods import MethodRow
from fwgen.lab.explore.sets import SetRow
from fwgen.lab.figures import save_figure

Row = SetRow | MethodRow

_MOST_LABELS = 16


def plot_exploration(found: Exploration, file: Path) -> None:
    rows: Sequence[Row] = found.rows
    keys = ("r", "w", "t") if found.kind == "sets" else ("W", "L", "order", "sampler")
    varying = [key for key in keys if len({getattr(row, key) for row in rows}) > 1]
    across = next((key for key in varying if key != "sampler"), None)
    across = across or ("r" if found.kind == "sets" else "random_bytes")
    figure = Figure(figsize=(9, 5), layout="constrained")
    panels = _by_unit(found)
    for axes, (unit, own) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        lines = defaultdict(list)
        for row in own:
            words = [f"{key} = {getattr(row, key)}" for key in varying if key != across]
            words += [row.method] if isinstance(row, MethodRow) else []
            lines[", ".join(words)].append((getattr(row, across), row.cost))
        for label, points in lines.items():
            shown = label if len(lines) <= _MOST_LABELS else ""
            axes.plot(*zip(*sorted(points), strict=True), ".-", linewidth=0.7, label=shown or None)
        best = [(getattr(row, across), row.cost) for row in own if row.best]
        axes.plot(
            *zip(*best, strict=True), "ko", markersize=9, fillstyle="none", label="best trade-offs"
        )
        axes.set(xlabel=across.replace("_", " "), ylabel=unit)
        axes.set(yscale="linear" if found.kind == "sets" else "log")
        if across == "random_bytes":
            axes.set(xscale="log")
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2)
    save_figure(figure, file)


def _by_unit(found: Exploration) -> dict[str, list[Row]]:
    panels: dict[str, list[Row]] = defaultdict(list)
    for row in found.rows:
        unit = "measured nanoseconds" if found.machine else "modelled cycles"
        if isinstance(row, SetRow):
            unit += " of one exchange"
        elif row.order and not found.machine:
            unit = "masked ANDs"
        panels[unit].append(row)
    return panels
