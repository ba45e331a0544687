"""Compares parameter sets of a QC-MDPC KEM."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fwgen.lab.bench import time_schemes
from fwgen.lab.explore.candidates import refuse_too_many_to_measure
from fwgen.lab.explore.front import Costs, unbeaten
from fwgen.lab.explore.model import set_models
from fwgen.lab.explore.security import key_attack_bits, message_attack_bits
from fwgen.lab.progress import Progress
from fwgen.params.scheme import Scheme
from fwgen.plan.decoder.choose import plan_decoder
from fwgen.plan.decoder.heuristics import reach
from fwgen.targets import target_named, targets_of

_OPERATIONS = ("keypair", "encaps", "decaps")
_USUAL_TARGET = "avx2-vpclmul"  # the one that the model was fitted on
_SECONDS_A_SET = 0.3


@dataclass(frozen=True)
class SetRow:
    r: int
    w: int
    t: int
    public_key_bytes: int
    ciphertext_bytes: int
    padding_percent: float
    headroom: float
    keypair_cycles: int
    encaps_cycles: int
    decaps_cycles: int
    keypair_ns: float | None = None
    encaps_ns: float | None = None
    decaps_ns: float | None = None
    key_attack_bits: float | None = None
    message_attack_bits: float | None = None
    best: bool = False

    @property
    def cost(self) -> float:
        """Of one exchange: measured if it was, and else modelled."""
        measured = sum(ns or 0 for ns in (self.keypair_ns, self.encaps_ns, self.decaps_ns))
        return measured or self.keypair_cycles + self.encaps_cycles + self.decaps_cycles


def compare_sets(
    schemes: Sequence[Scheme], measure: bool, security: bool, progress: Progress
) -> tuple[SetRow, ...]:
    if measure:
        refuse_too_many_to_measure(len(schemes))
    progress(f"Modelling {len(schemes)} set{'s' * (len(schemes) > 1)}")
    rows = list(map(_modelled, schemes))
    if security:
        progress("Estimating attacks")
        rows = list(map(_with_attacks, rows))
    if measure:
        times = time_schemes(schemes, _OPERATIONS, 1 + _SECONDS_A_SET * len(rows), progress)
        for at, timings in enumerate(times):
            keypair, encaps, decaps = (timings[name].nanoseconds for name in _OPERATIONS)
            rows[at] = replace(rows[at], keypair_ns=keypair, encaps_ns=encaps, decaps_ns=decaps)
    marks = unbeaten([_costs(row, security) for row in rows])
    return tuple(replace(row, best=best) for row, best in zip(rows, marks, strict=True))


def _modelled_target(scheme: Scheme) -> str:
    kin = targets_of(target_named(_USUAL_TARGET).architecture)
    return _USUAL_TARGET if set(kin) <= set(scheme.targets) else scheme.targets[-1]


def _modelled(scheme: Scheme) -> SetRow:
    if (report := plan_decoder(scheme)) is None:
        raise ValueError(f"{scheme.name} has no decoder")
    r, d, t, target = report.plan.r, report.plan.d, report.t, _modelled_target(scheme)
    model = set_models()[str(scheme.kem)]
    cost = model.cost(report.plan, t, target_named(target), scheme.ring[target])
    return SetRow(
        r,
        2 * d,
        t,
        model.public_key_size(r),
        model.ciphertext_size(r),
        padding_percent=round(100 * (64 * cost.words - r) / r, 2),
        headroom=round(reach(r, d) / t, 3),
        keypair_cycles=round(cost.keypair),
        encaps_cycles=round(cost.encaps),
        decaps_cycles=round(cost.decaps),
    )


def _with_attacks(row: SetRow) -> SetRow:
    key, message = key_attack_bits(row.r, row.w), message_attack_bits(row.r, row.t)
    return replace(row, key_attack_bits=key, message_attack_bits=message)


def _costs(row: SetRow, security: bool) -> Costs:
    bits = min(row.key_attack_bits or 0, row.message_attack_bits or 0)
    strength = (int(bits),) if security else (row.w, row.t)
    return row.cost, -row.headroom, *(-each for each in strength)


def set_notes(scheme: Scheme, measure: bool, security: bool) -> tuple[str, ...]:
    time = "measured" if measure else "modelled"
    strength = " and security" if security else ", w and t"
    attacks = (
        "Attack bits are estimates: Stern's algorithm by cryptographic-estimators, less the "
        "quasi-cyclic\nspeed-ups. Better attacks exist, so they are no security claim."
    )
    return (
        f"Cycles are a rough model of {_modelled_target(scheme)}, and are not measured.",
        "Headroom is a fit's limit of decoding, over t. It is no failure rate: see fwgen dfr.",
        *[attacks] * security,
        f"* No other set is as good in {time} time, headroom{strength}, and better in one.",
    )
