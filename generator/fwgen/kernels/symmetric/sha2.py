"""SHA-2, on one message in words or on one in each lane of a vector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

from fwgen.ir.builder import Builder, Machine, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.ir.values import UNBOUNDED
from fwgen.kernels.symmetric.lanes import (
    WORD,
    load,
    load_each,
    rotate_right,
    store,
    swap_bytes,
    transpose,
)
from fwgen.kernels.vectors import total

END_MARK = 0x80
STATE_WORDS, BLOCK_WORDS = 8, 16
Counts = tuple[int, int, int]


def _root_fractions(degree: int, bits: int, first: int, number: int) -> list[int]:
    """The first bits of the fractional parts of the roots of consecutive primes."""
    primes = (n for n in count(2) if all(n % d for d in range(2, n)))
    fractions = []
    for prime in islice(primes, first, first + number):
        root = 0
        for bit in reversed(range(bits + 8)):
            root |= ((root | 1 << bit) ** degree <= prime << degree * bits) << bit
        fractions.append(root % 2**bits)
    return fractions


@dataclass(frozen=True)
class Sha2:
    """`sums` are FIPS 180's capital sigmas, and `sigmas` its small ones, which end in a shift."""

    bits: int  # of a word
    rounds: int
    sums: tuple[Counts, Counts]
    sigmas: tuple[Counts, Counts]
    digest_size: int
    first_prime: int = 0  # of those that give the initial state

    @property
    def word_size(self) -> int:
        return self.bits // 8

    @property
    def block_size(self) -> int:
        return BLOCK_WORDS * self.word_size

    @property
    def longest_tail(self) -> int:
        """The most bytes that share a block with the padding."""
        return self.block_size - 1 - 2 * self.word_size


SHA256 = Sha2(32, 64, ((2, 13, 22), (6, 11, 25)), ((7, 18, 3), (17, 19, 10)), 32)
SHA512 = Sha2(64, 80, ((28, 34, 39), (14, 18, 41)), ((1, 8, 7), (19, 61, 6)), 64)
SHA384 = replace(SHA512, digest_size=48, first_prime=8)


def widest(target: Machine) -> int:
    """Vectors that are split into words would only run out of registers."""
    return target.vector_size if target.has("shuffle_bytes") else WORD


@dataclass(frozen=True)
class Hasher:
    """Hashes `ways` messages at once. Its buffers hold each of SHA-2's words in `width` bytes."""

    sha: Sha2
    width: int

    @property
    def ways(self) -> int:
        return 1 if self.width == WORD else self.width // self.sha.word_size

    def _name(self, step: str) -> str:
        return f"sha{8 * self.sha.bits}_{step}" + (f"_x{self.ways}" if self.ways > 1 else "")

    def each(self, k: Builder, number: int) -> Expr:
        return k.number(number) if self.ways == 1 else k.splat(number, self.width, self.sha.bits)

    def new_state(self, k: Builder) -> Span:
        sha, state = self.sha, k.scratch("hash_state", STATE_WORDS * self.width)
        initial = self._table(k, "initial_state", 2, sha.first_prime, STATE_WORDS)
        for i in range(STATE_WORDS):
            store(
                state, self.width * i, load_each(initial, sha.word_size * i, self.width, sha.bits)
            )
        return state

    def new_schedule(self, k: Builder) -> Span:
        return k.scratch("schedule", self.sha.rounds * self.width)

    def _table(self, k: Builder, name: str, degree: int, first: int, number: int) -> Span:
        words = _root_fractions(degree, self.sha.bits, first, number)
        return k.table(name, b"".join(x.to_bytes(self.sha.word_size, "little") for x in words))

    def absorb(self, k: Builder, state: Span, blocks: Span, stride: Expr | None = None) -> None:
        """One block of each message. They are `stride` bytes apart."""
        blocks = blocks.part(0, self.sha.block_size if self.ways == 1 else UNBOUNDED)
        k.subroutine(
            self._name("absorb"),
            "Hash one block into state."
            if self.ways == 1
            else f"Hash {self.ways} blocks, which are stride bytes apart, into the lanes of state.",
            self._absorb,
            state=Out(state),
            blocks=blocks,
            **({"stride": stride} if stride is not None and self.ways > 1 else {}),
        )

    def _absorb(self, k: Builder, state: Span, blocks: Span, stride: Expr | None = None) -> None:
        sha, width, schedule = self.sha, self.width, self.new_schedule(k)
        if stride is None:
            for i in range(BLOCK_WORDS):
                word = blocks.load_word(sha.word_size * i, sha.word_size)
                store(schedule, WORD * i, swap_bytes(word, sha.bits))
        else:
            with k.loop("at", sha.block_size, width) as at:
                rows, start = [], at
                for _ in range(self.ways):
                    rows.append(swap_bytes(blocks.load(start, width), sha.bits).named("row"))
                    start = (start + stride).named("start")
                words = schedule.part((at * self.ways).named("offset"), self.ways * width)
                for i, word in enumerate(transpose(rows, sha.bits)):
                    words.store(width * i, word)
        self.compress(k, state, schedule)

    def write_states(self, out: Span, state: Span) -> None:
        """Each lane's eight words, big-endian, for as many lanes as `out` holds."""
        sha, size = self.sha, self.sha.word_size if self.ways == 1 else self.width
        words = [load(state, self.width * i, self.width) for i in range(STATE_WORDS)]
        for i, word in enumerate(transpose(words, sha.bits)[: out.size // size]):
            out.store_word(size * i, swap_bytes(word, sha.bits), size)

    def compress(self, k: Builder, state: Span, schedule: Span) -> None:
        k.subroutine(
            self._name("compress"),
            "Apply the compression function to state. The block is the first 16 words of "
            "schedule, and the rest are overwritten.",
            self._compress,
            state=Out(state),
            schedule=Out(schedule),
        )

    def _compress(self, k: Builder, state: Span, schedule: Span) -> None:
        sha, width = self.sha, self.width
        constants = self._table(k, "round_constants", 3, 0, sha.rounds)
        carried = [
            k.variable(name, load(state, width * i, width, sha.bits))
            for i, name in enumerate("abcdefgh")
        ]
        with k.loop("at", constants.size, STATE_WORDS * sha.word_size) as at:
            offset = (at << (width // sha.word_size).bit_length() - 1).named("offset")
            with k.when(at, "<", constants.size - sha.block_size):
                k.note("Extend the schedule by eight words, two passes before they are used.")
                self._extend(schedule.part(offset, (BLOCK_WORDS + STATE_WORDS) * width))
            k.note("Eight rounds, after which each working variable has its own name again.")
            words = schedule.part(offset, STATE_WORDS * width)
            working = [variable.get() for variable in carried]
            for i in range(STATE_WORDS):
                constant = load_each(constants.part(sha.word_size * i), at, width, sha.bits)
                working = self._round(working, load(words, width * i, width, sha.bits) + constant)
            for variable, value in zip(carried, working, strict=True):
                variable.set(value)
        k.note("Add the state that the block began with.")
        for i, variable in enumerate(carried):
            store(state, width * i, self._trim(variable.get() + load(state, width * i, width)))

    def _extend(self, window: Span) -> None:
        sha, width = self.sha, self.width
        made: dict[int, Expr] = {}

        def word(i: int) -> Expr:
            return made[i] if i in made else load(window, width * i, width, sha.bits)

        for i in range(BLOCK_WORDS, BLOCK_WORDS + STATE_WORDS):
            early = word(i - 16) + self._sigma(word(i - 15), sha.sigmas[0]) + word(i - 7)
            made[i] = self._trim(early + self._sigma(word(i - 2), sha.sigmas[1])).named("word")
            store(window, width * i, made[i])

    def _round(self, working: Sequence[Expr], word: Expr) -> list[Expr]:
        a, b, c, d, e, f, g, h = working
        choice = ((f ^ g) & e ^ g).named("choice")
        if a.builder.target.has("ternary", self.width) and self.ways > 1:
            majority = (b | c) & a | b & c
        else:
            majority = (a ^ b) & (b ^ c) ^ b  # the next round has one of these sums too
        t1 = (h + word + choice + self._turns(e, self.sha.sums[1])).named("t1")
        new_a = t1 + (majority.named("majority") + self._turns(a, self.sha.sums[0]))
        return [self._trim(new_a).named("a"), a, b, c, self._trim(d + t1).named("e"), e, f, g]

    def _sigma(self, word: Expr, counts: Counts) -> Expr:
        return (self._turns(word, counts[:2]) ^ word >> counts[2]).named("sigma")

    def _turns(self, word: Expr, counts: Sequence[int]) -> Expr:
        """The sum of some rotations. Above a narrow word's 32 bits it leaves rubbish."""
        if self._narrow:
            twice = (word | word << 32).named("twice")
            return total(twice >> turn for turn in counts)
        return total(rotate_right(word, turn) for turn in counts)

    @property
    def _narrow(self) -> bool:
        return self.ways == 1 and self.sha.bits == 32

    def _trim(self, word: Expr) -> Expr:
        return word & 2**32 - 1 if self._narrow else word
