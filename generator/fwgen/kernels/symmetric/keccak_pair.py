"""Two Keccak states side by side. With 256-bit vectors, each is folded into its own 128 bits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.lanes import WORD
from fwgen.kernels.symmetric import keccak
from fwgen.kernels.symmetric.keccak_folded import ROW_PAIRS, folded_rounds
from fwgen.kernels.symmetric.keccak_steps import SIDE
from fwgen.kernels.vectors import LANE, Vectors, keep_bytes, total

_FOLDED = 2 * LANE


@dataclass(frozen=True)
class StatePair:
    """Vector 5 n + x has lane x of the rows in `groups[n]`: of one state, and then of the other."""

    vectors: Vectors
    groups: Sequence[Sequence[int]]

    @classmethod
    def new(cls, k: Builder) -> "StatePair":
        groups = ROW_PAIRS if k.target.vector_size >= _FOLDED else [[y] for y in range(SIDE)]
        size = LANE * len(groups[0])
        return cls(Vectors(k.scratch("sponges", len(groups) * SIDE * size), size), groups)

    def words(self, which: int, x: Expr | int, y: int) -> Iterator[Span]:
        """Each copy of a lane of one state."""
        span, size = self.vectors.span, self.vectors.size
        for n, rows in enumerate(self.groups):
            for slot in (which * len(rows) + i for i, row in enumerate(rows) if row == y):
                yield span.part(SIDE * n * size + WORD * slot).part(x * size, WORD)

    def add(self, blocks: Sequence[Span | None]) -> None:
        """Add a block, or none, to each state."""
        size = self.vectors.size
        for i in range(len(self.vectors)):
            places = [WORD * (i % SIDE + SIDE * y) for y in self.groups[i // SIDE]]
            slots = [(which, at) for which in range(2) for at in places]
            terms = [
                _only_in(block.broadcast(at, size), [slot == (which, at) for slot in slots])
                for which, at in dict.fromkeys(slots)
                if (block := blocks[which]) and at < block.size
            ]
            if terms:
                self.vectors[i] = total([self.vectors[i], *terms])

    def permute(self) -> None:
        k, state = self.vectors.span.builder, self.vectors.span
        if self.vectors.size == _FOLDED:
            contract = "Apply Keccak-f[1600] to two states, with rows y and -y in the same vectors."
            k.subroutine("keccak_f_folded", contract, _permute_folded, state=Out(state))
        else:
            keccak.permute(k, state)


def _only_in(vector: Expr, words: Sequence[bool]) -> Expr:
    name = "words_" + "".join(str(i) for i, kept in enumerate(words) if kept)
    return keep_bytes(vector, name, [kept for kept in words for _ in range(WORD)])


def _permute_folded(_: Builder, state: Span) -> None:
    vectors = Vectors(state, _FOLDED)
    for n, vector in enumerate(folded_rounds([vectors[n] for n in range(len(vectors))])):
        vectors[n] = vector
