"""What a KEM's params.py declares, and the rules that hold for every KEM."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar

from fwgen import catalog
from fwgen.errors import Problem
from fwgen.params.keys import (
    Layer,
    Unmet,
    fields_from,
    keys_of,
    plain,
    table_in,
    value_of,
    values_of,
)
from fwgen.params.settings import RefusedError, echo_value, match
from fwgen.params.values import Kind

MAX_R = (1 << 18) - 1


@dataclass(frozen=True, kw_only=True)
class KemTable:
    """The table that has a KEM's name. A subclass declares its keys, and says what it is for."""

    example: ClassVar[str] = ""  # the keys that start from a preset

    kem: str
    revision: str

    @classmethod
    def problems(cls, _layer: Layer, /) -> Iterable[Problem]:
        """These rules hold with kem = "none" too. Any key may be missing or refused."""
        return ()

    def samplers(self, _r: int, /) -> dict[str, dict[str, Any]]:
        """The keys of each sampler that it brings. Under "header" is the key to blame for it."""
        return {}

    @property
    def name_parts(self) -> dict[str, Any]:
        """For a set that is named after its values."""
        keys = keys_of(type(self))
        return {name: value for name, value in values_of(self).items() if keys[name].is_required}


@dataclass(frozen=True)
class KemRules:
    """What a KEM's params.py holds."""

    revisions: tuple[str, ...]  # oldest first. That one is the default for ever
    table: type[KemTable] | None = None
    problems: Callable[[Layer], Iterable[Problem]] = lambda _layer: ()  # when it is the `kem`


def kems() -> dict[str, KemRules]:
    return catalog.scheme_parts("params", KemRules)


def kem_tables() -> dict[str, type[KemTable]]:
    return {name: rules.table for name, rules in kems().items() if rules.table}


def has_revisions(kem: str | None) -> bool:
    return kem is not None and len(kems()[kem].revisions) > 1


def revision_kind() -> Kind:
    every = sorted({revision for rules in kems().values() for revision in rules.revisions})
    choices = "; ".join(f"{_revisions_of(kem)} for {kem}" for kem in kems())

    def read(key: str, value: object) -> str:
        spelling = value.isoformat() if isinstance(value, date) else value
        if isinstance(spelling, str) and (found := match(spelling.lstrip("vV"), every)):
            return found
        raise RefusedError(
            f"this version does not generate {key} = {echo_value(value)}",
            f"Write {key} = {choices}.",
        )

    return Kind(read, {"enum": every}, choices)


def _revisions_of(kem: str) -> str:
    return " or ".join(f'"{revision}"' for revision in kems()[kem].revisions)


def owner_of(layer: Layer) -> str | None:
    """The KEM or, without one, the KEM whose table is given."""
    if (kem := value_of(layer, "kem")) in kems():
        return str(kem)
    return next((name for name in kem_tables() if table_in(layer, name)), None)


def revision_of(layer: Layer, kem: str) -> str:
    revisions, given = kems()[kem].revisions, value_of(layer, "revision")
    return str(given) if given in revisions else revisions[0]


def build_table(layer: Layer) -> KemTable | None:
    """None unless the owner's table has every key that it needs."""
    if not (kem := owner_of(layer)) or not (record := kems()[kem].table):
        return None
    keys, given = keys_of(record).items(), plain(table_in(layer, kem))
    if any(key.is_required and name not in given for name, key in keys):
        return None
    derived = {name: key.derive(given) for name, key in keys if key.derive}
    return record(**fields_from(record, derived | given), kem=kem, revision=revision_of(layer, kem))


def kem_problems(layer: Layer) -> Iterator[Problem]:
    owner, revision = owner_of(layer), value_of(layer, "revision")
    if owner and revision and revision not in kems()[owner].revisions:
        fact = f'kem = "{owner}" has no revision "{revision}"'
        yield Problem(layer["revision"].place, fact, f"Write {_revisions_of(owner)}.")
    if owner and owner == value_of(layer, "kem"):
        yield from kems()[owner].problems(layer)
        return
    facts = {
        "revision": "revision" in layer and not owner and "revision names the version of a KEM",
        "api": value_of(layer, "api") == "nist" and "the NIST form is that of a KEM",
        "host_sha3": value_of(layer, "host_sha3") and "host_sha3 replaces the hashes of a KEM",
    }
    choices = " or ".join(f'kem = "{kem}"' for kem in kems())
    for key, need in facts.items():
        if need:
            remedy = f"Write {choices}, or remove {key}."
            yield Unmet(layer[key].place, f"{need}, but there is none", remedy)


def table_problems(layer: Layer) -> Iterator[Problem]:
    owner = owner_of(layer)
    for kem, record in kem_tables().items():
        if kem != owner:
            if table := table_in(layer, kem):
                fact = f"[{kem}] cannot go with {str(owner).upper()}"
                remedy = f'Remove it, or write kem = "{kem}".'
                yield Problem(next(iter(table.values())).place, fact, remedy)
            continue
        needed = (f"{kem}.{name}" for name, key in keys_of(record).items() if key.is_required)
        if missing := " or ".join(key for key in ("r", *needed) if key not in layer):
            advice = f", or start from a preset, as with {record.example}" * bool(record.example)
            fact = f"{kem.upper()} needs r and the table [{kem}], but there is no {missing}"
            yield Unmet(place_of_kem(layer, kem), fact, f"Give them{advice}.")
        yield from record.problems(layer)


def place_of_kem(layer: Layer, kem: str) -> str:
    """Where it, or else its table, was asked for."""
    if value_of(layer, "kem") == kem:
        return layer["kem"].place
    return next(iter(table_in(layer, kem).values())).place


def unfit_ring(layer: Layer, alternative: str) -> Iterator[Problem]:
    """For a KEM that needs a prime r, modulo which 2 is primitive."""
    if (r := value_of(layer, "r")) and (reason := why_unfit_for_a_kem(r)):
        fact = f'r = {r} cannot be used with kem = "{layer["kem"].value}"'
        yield Problem(layer["r"].place, fact, f"{reason}\n  {_nearest_fit(r)}\n  {alternative}")


def why_unfit_for_a_kem(r: int) -> str | None:
    from sympy import isprime, n_order, primefactors  # slow to import

    if r == 2:
        return "The KEM needs r to be an odd prime."
    if not isprime(r):
        return f"The KEM needs r to be prime; {r} is divisible by {primefactors(r)[0]}."
    if (order := n_order(2, r)) != r - 1:
        return f"The KEM needs 2 to have order r - 1 = {r - 1} modulo r; its order is {order}."
    return None


def _nearest_fit(r: int) -> str:
    below, above = (
        next((each for each in candidates if not why_unfit_for_a_kem(each)), None)
        for candidates in (range(r - 1, 2, -1), range(r + 1, MAX_R + 1))
    )
    if below and above:
        return f"The nearest values that work are {below} and {above}."
    return f"The nearest value that works is {below or above}."
