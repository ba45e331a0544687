"""How keys lie in memory once they are expanded.

| Key    | Expanded                                  | A prepared one then has     |
|--------|-------------------------------------------|-----------------------------|
| Public | h, s and the hash of pk                   | A mark; spectra of h and s  |
| Secret | y, its indices, sigma, and the public key | The same; the spectrum of y |

Only a bundle that multiplies by a transform has the last column. Every target writes the mark,
which is the size of its own spectra, so a key stays valid when the target changes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from fwgen.arithmetic import round_up
from fwgen.ir.span import Span
from fwgen.ir.values import ALIGNMENT
from fwgen.kernels.bits import clear
from fwgen.kernels.ring.elements import Factor, keep_spectrum
from fwgen.kernels.sample.lists import list_size
from fwgen.plan.ring import RingPlan
from fwgen.schemes.hqc.kernels.products import Sparse
from fwgen.schemes.hqc.plan import SEED_BYTES, HqcPlan


def cut(whole: Span, *sizes: int) -> list[Span]:
    starts = accumulate(sizes, initial=0)
    return [whole.part(start, size) for start, size in zip(starts, sizes, strict=False)]


@dataclass(frozen=True)
class PublicKey:
    h: Factor
    s: Factor
    hash: Span
    hash_field: Span  # with the zeros that follow it


@dataclass(frozen=True)
class SecretKey:
    y: Sparse
    sigma: Span
    sigma_field: Span
    public: Span


@dataclass(frozen=True)
class Keys:
    """A span that is longer than an expanded key is taken to hold this target's spectra."""

    plan: HqcPlan
    ring: RingPlan

    @property
    def public_size(self) -> int:
        return 2 * self.ring.padded_size + ALIGNMENT

    @property
    def sparse_size(self) -> int:
        return self.ring.padded_size + list_size(self.plan.key.weight)

    @property
    def secret_size(self) -> int:
        return self.sparse_size + round_up(self.plan.code.dimension, ALIGNMENT) + self.public_size

    def room_for(self, spectra: int) -> int:
        size = self.ring.spectrum_size
        return size and ALIGNMENT + spectra * size

    def public(self, key: Span) -> PublicKey:
        h, s, field = cut(key, self.ring.padded_size, self.ring.padded_size, ALIGNMENT)
        room = key.part(self.public_size)
        factors = self._factor(h.named("h"), room, 0), self._factor(s.named("s"), room, 1)
        field = field.named("pk_hash")
        return PublicKey(*factors, field.part(0, SEED_BYTES), field)

    def sparse(self, y: Span) -> Sparse:
        element = y.part(0, self.ring.padded_size)
        return Sparse(y.part(element.size).named("indices"), self.plan.key.weight, Factor(element))

    def secret(self, key: Span) -> SecretKey:
        message = self.plan.code.dimension
        stored, field = cut(key, self.sparse_size, round_up(message, ALIGNMENT))
        y, room = self.sparse(stored), key.part(self.secret_size)
        public_size = self.public_size + (room.size and self.room_for(2))
        public = key.part(self.secret_size - self.public_size, public_size)
        y = Sparse(y.indices, y.weight, self._factor(y.factor.element, room, 2))
        field = field.named("sigma")
        return SecretKey(y, field.part(0, message), field, public.named("public_key"))

    def keep_spectra(self, room: Span, *factors: Factor) -> None:
        if not room.size:
            return
        k, size = room.builder, self._own_spectrum_size(room)
        k.note("Mark the key with the size of its spectra, which is 0 if this target has none.")
        clear(room if size < self.ring.spectrum_size else room.part(0, ALIGNMENT))
        room.store_word(0, k.number(size))
        for factor in factors:
            keep_spectrum(self.ring, factor)

    def as_marked(self, key: Span, expanded_size: int) -> Iterator[Span]:
        """A branch with the whole key, if it has this target's spectra, and one with its start."""
        k, size = key.builder, self._own_spectrum_size(key)
        if not size:
            yield key.part(0, expanded_size)
            return
        mark = k.declassify(key.load_word(expanded_size), "Which target prepared the key.")
        with k.when(mark, "==", size):
            yield key
        with k.when(mark, "!=", size):
            yield key.part(0, expanded_size)

    def _own_spectrum_size(self, span: Span) -> int:
        shape = self.ring.products[span.builder.target.name].transform
        return shape.size if shape else 0

    def _factor(self, element: Span, room: Span, place: int) -> Factor:
        size = self._own_spectrum_size(room)
        if not (room.size and size):
            return Factor(element)
        spectrum = room.part(ALIGNMENT + place * self.ring.spectrum_size, size)
        return Factor(element, spectrum.named(f"{'hsy'[place]}_spectrum"))
