"""Rules that join the decoder's keys."""

from collections.abc import Iterator

from fwgen.errors import Problem
from fwgen.params.decoder import Decoder
from fwgen.params.decoder_keys import NEEDS
from fwgen.params.decoder_table import build_decoder, decoder_table
from fwgen.params.layers import Layer, decoder_kind, missing_sizes, value_of
from fwgen.params.sampler_rules import Fault
from fwgen.params.settings import echo_value


def decoder_problems(layer: Layer, *, may_be_incomplete: bool) -> Iterator[Problem]:
    """With `may_be_incomplete`, a missing key is not reported: its line may have been refused."""
    table = decoder_table(layer)
    if table and (missing := missing_sizes(layer)) and not may_be_incomplete:
        yield Problem(
            next(iter(table.values())).place,
            f"[decoder] needs r, w and t, but there is no {missing}",
            "Give all three, or remove [decoder].",
        )
    kind = decoder_kind(layer)
    # Nothing can be said of the keys that depend on a refused one.
    if any(table[key].value is None for key in kind if key in table):
        return
    faults = [] if may_be_incomplete else list(_idle_keys(table, kind))
    if decoder := build_decoder(layer):
        faults += _size_faults(decoder, value_of(layer, "r"), value_of(layer, "d"))
        if not may_be_incomplete:
            faults += _half_a_line(decoder)
    for key, fact, remedy in faults:
        yield Problem(table[key].place, fact, remedy)


def _idle_keys(table: Layer, kind: dict[str, object]) -> Iterator[Fault]:
    for key, (choice, needed) in NEEDS.items():
        if key not in table or kind[choice] == needed:
            continue
        if key != "fake_indices":
            source = table[choice].place if choice in table else "the default"
            fact = f"{key} does not apply to {choice} = {echo_value(kind[choice])} ({source})"
            yield key, fact, f"Remove {key}, or write {choice} = {echo_value(needed)}."
        elif table[key].value:
            remedy = (
                "Its addresses reveal the d + fake_indices positions, and linear algebra on the "
                "public key then finds the real ones.\n  Remove fake_indices or, only to compare "
                "its speed, write vartime = true."
            )
            yield key, "fake_indices needs vartime = true, because it leaks the key", remedy


def _size_faults(decoder: Decoder, r: int, d: int) -> Iterator[Fault]:
    if decoder.reduced_weight >= d:
        fact = f"reduced_weight = {decoder.reduced_weight} leaves none of the d = {d} checks"
        yield "reduced_weight", fact, f"It is how many are left out. Give at most {d - 1}."
    if d <= r < d + decoder.fake_indices:
        fact = f"d = {d} real and {decoder.fake_indices} fake indices do not fit in r = {r}"
        yield "fake_indices", fact, f"Lower fake_indices to at most {r - d}."
    count, iterations = len(decoder.threshold_value or ()), decoder.iterations
    if decoder.threshold == "fixed" and iterations and count > iterations:
        fact = f"threshold_value has {count} values, but iterations = {iterations}"
        yield "threshold_value", fact, f"Give at most one for each, or write iterations = {count}."


def _half_a_line(decoder: Decoder) -> Iterator[Fault]:
    has_base, has_slope = decoder.threshold_base is not None, decoder.threshold_slope is not None
    if decoder.threshold == "affine" and has_base != has_slope:
        given, other = ("base", "slope") if has_base else ("slope", "base")
        remedy = "Give both, or neither, for the planner to derive them."
        yield f"threshold_{given}", f"threshold_{given} needs threshold_{other}", remedy
