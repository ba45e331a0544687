"""`fwgen explore`, as a function."""

from fwgen.api.schemes import File, Source, path_of, request_of
from fwgen.lab.explore import Exploration
from fwgen.lab.explore import explore as compare
from fwgen.lab.figures import check_plot_file


def explore(
    source: Source = None,
    /,
    *,
    measure: bool = False,
    security: bool = False,
    plot: File | None = None,
    **keys: object,
) -> Exploration:
    """Compare sets or sampling methods. r, w, t, L, W and masking_order may be ranges or lists."""
    if figure := path_of(plot):
        check_plot_file(figure)
    found = compare(request_of(source, keys), measure=measure, security=security)
    if figure:
        from fwgen.lab.explore.plot import plot_exploration  # needs matplotlib, which is optional

        plot_exploration(found, figure)
    return found
