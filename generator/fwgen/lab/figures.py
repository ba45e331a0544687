"""Checks a --plot file before the slow work, and saves a matplotlib figure to it whole."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from fwgen.errors import InputError, Problem
from fwgen.lab.tools import require_extra, require_writable, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Without a date, the same results give the same file.
_METADATA: dict[str, dict[str, None]] = {
    ".png": {},
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
}
PLOT_SUFFIXES = tuple(_METADATA)


def check_plot_name(file: Path) -> None:
    if file.suffix.lower() not in PLOT_SUFFIXES:
        remedy = f"End its name with one of {', '.join(PLOT_SUFFIXES)}."
        raise InputError(Problem("--plot", f"the format of {str(file)!r} is not known", remedy))
    require_writable(file)


def check_plot_file(file: Path) -> None:
    check_plot_name(file)
    require_extra("plot", "matplotlib")


def save_figure(figure: "Figure", file: Path) -> None:
    check_plot_file(file)
    from matplotlib import rc_context

    suffix, image = file.suffix.lower(), BytesIO()
    with rc_context({"svg.hashsalt": "fwgen"}):
        figure.savefig(image, format=suffix[1:], metadata=_METADATA[suffix])
    write_atomically(file, image.getvalue())
