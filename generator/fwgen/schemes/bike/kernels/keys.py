"""BIKE's secret key: its layout, its check, and the specification's short form."""

from collections.abc import Callable
from dataclasses import dataclass

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.bits import clear, copy_exactly, count_bits, differs
from fwgen.kernels.decode.flipping import BLOCKS, block_of
from fwgen.kernels.kem.elements import has_padding, new_elements
from fwgen.kernels.sample.fixed_weight import bits_to_indices
from fwgen.kernels.sample.lists import ENTRY, entry
from fwgen.kernels.sample.word_steps import WORD_STEPS
from fwgen.kernels.sparse import multiply_by_stops, new_stops
from fwgen.kernels.vectors import repeat_word
from fwgen.kernels.words import is_below, is_zero, mask_of
from fwgen.plan.ring import RingPlan
from fwgen.plan.samplers.model import SamplerPlan
from fwgen.plan.sparse import chosen_walk
from fwgen.schemes.bike.plan import SECRET_BYTES


@dataclass(frozen=True)
class Parts:
    """Where each part of sk lies."""

    indices: Span
    columns: Span
    pk: Span
    sigma: Span


@dataclass(frozen=True)
class SecretKeys:
    """The checks give 1 for a fault, and otherwise 0."""

    ring: RingPlan
    sampler: SamplerPlan

    @property
    def d(self) -> int:
        return self.sampler.weight

    @property
    def size(self) -> int:
        return BLOCKS * ENTRY * self.d + self.ring.size + self.short_size

    @property
    def short_size(self) -> int:
        return BLOCKS * self.ring.size + SECRET_BYTES

    def parts(self, sk: Span) -> Parts:
        listed, element = BLOCKS * ENTRY * self.d, self.ring.size
        columns = sk.part(listed, BLOCKS * element)
        pk, sigma = sk.part(listed + columns.size, element), sk.part(self.size - SECRET_BYTES)
        named = columns.named("columns"), pk.named("pk"), sigma.named("sigma")
        return Parts(sk.part(0, listed), *named)

    def write_public_key(self, pk: Span, h: Span, indices: Span) -> None:
        """From both forms of h0 and h1. It overwrites the elements."""
        k, h0, h1 = pk.builder, block_of(h, 0), block_of(h, 1)
        k.note("The public key is h1 / h0.")
        k.call("invert_unit", h0, h0)
        if walk := chosen_walk(self.ring, k.target.name, self.d):
            multiply_by_stops(walk, h1, h0, new_stops(walk, block_of(indices, 1)))
        else:
            k.call("poly_mul", h1, h1, h0)
        k.call("poly_to_bytes", pk, h1)

    def _read_columns(self, h: Span, columns: Span) -> Expr:
        k, faulty = h.builder, h.builder.flag("faulty_block", 0)
        k.note(f"Each block must have {self.d} ones, and no unused bit set.")
        with k.loop("block", BLOCKS) as block:
            column, given = block_of(h, block), block_of(columns, block)
            k.call("poly_from_bytes", column, given)
            has_weight = is_zero(count_bits(column, self.ring.r) ^ self.d)
            faulty.set(faulty.get() | has_weight ^ 1 | has_padding(self.ring, given))
        return faulty.get()

    def check(self, k: Builder, sk: Span, make_column: Callable[[Span, Span], None]) -> Expr:
        ring, parts = self.ring, self.parts(sk)
        h, expected = new_elements(ring, k, "h", BLOCKS), new_elements(ring, k, "expected")
        faulty = k.variable("faulty", self._read_columns(h, parts.columns))
        k.note("Each list must name the ones of its block.")
        with k.loop("i", BLOCKS * self.d) as i:
            faulty.set(faulty.get() | is_below(entry(parts.indices, i), ring.r) ^ 1)
        with k.loop("block", BLOCKS) as block:
            make_column(expected, block_of(parts.indices, block))
            faulty.set(faulty.get() | differs(expected, block_of(h, block)))
        k.note("The public key times h0 must be h1.")
        k.call("poly_from_bytes", expected, parts.pk)
        k.call("poly_mul", expected, expected, block_of(h, 0))
        return faulty.get() | differs(expected, block_of(h, 1)) | has_padding(ring, parts.pk)

    def to_short(self, _k: Builder, short_key: Span, sk: Span) -> None:
        parts = self.parts(sk)
        copy_exactly(short_key, parts.columns, 8 * parts.columns.size)
        copy_exactly(short_key.part(parts.columns.size), parts.sigma, 8 * SECRET_BYTES)

    def from_short(self, k: Builder, sk: Span, short_key: Span) -> Expr:
        size = k.target.vector_size
        whole = k.scratch("whole_key", round_up(self.size, size))
        clear(whole)
        parts, h = self.parts(whole.part(0, self.size)), new_elements(self.ring, k, "h", BLOCKS)
        copy_exactly(parts.columns, short_key, 8 * parts.columns.size)
        copy_exactly(parts.sigma, short_key.part(parts.columns.size), 8 * SECRET_BYTES)
        faulty = self._read_columns(h, parts.columns)
        with k.loop("block", BLOCKS) as block:
            indices, column = block_of(parts.indices, block), block_of(h, block)
            bits_to_indices(WORD_STEPS, self.sampler, k, indices, column)
        self.write_public_key(parts.pk, h, parts.indices)
        k.note("Give zeros for a malformed key, without a branch.")
        kept = repeat_word(mask_of(faulty ^ 1))
        with k.loop("at", whole.size, size) as at:
            whole.store(at, whole.load(at, size) & kept)
        copy_exactly(sk, whole, 8 * self.size)
        return faulty
