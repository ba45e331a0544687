"""The arithmetic of SHA-2, on words or on vectors with a message in each lane."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from fwgen.ir.expr import Expr
from fwgen.ir.semantics import join
from fwgen.kernels.lanes import WORD, rotate_right
from fwgen.kernels.vectors import total

END_MARK = 0x80
STATE_WORDS, BLOCK_WORDS = 8, 16
Counts = tuple[int, int, int]


@cache
def _root_fractions(degree: int, bits: int, first: int, number: int) -> bytes:
    """The first bits of the fractional parts of the roots of consecutive primes."""
    from sympy import integer_nthroot, sieve  # slow to import

    primes = sieve[first + 1 : first + number + 1]  # it counts from 1
    roots = (int(integer_nthroot(prime << degree * bits, degree)[0]) for prime in primes)
    return join(roots, bits).to_bytes(number * bits // 8, "little")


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

    @property
    def initial_state(self) -> bytes:
        return _root_fractions(2, self.bits, self.first_prime, STATE_WORDS)

    @property
    def round_constants(self) -> bytes:
        return _root_fractions(3, self.bits, 0, self.rounds)

    def next_word(self, word: Callable[[int], Expr]) -> Expr:
        """Word 16 of a schedule, from words 0 to 15."""
        early = word(0) + self._sigma(word(1), self.sigmas[0]) + word(9)
        return self.trim(early + self._sigma(word(14), self.sigmas[1])).named("word")

    def round(self, working: Sequence[Expr], added: Expr) -> list[Expr]:
        """`working` is a to h, and then b xor c. `added` is the word plus the round's constant."""
        a, b, c, d, e, f, g, h, b_xor_c = working
        sum_e = self._turns(e, self.sums[1]).named("sum_e")
        t1 = (h + added + ((f ^ g) & e ^ g).named("choice") + sum_e).named("t1")
        new_e = self.trim(d + t1).named("e")
        a_xor_b = (a ^ b).named("a_xor_b")
        if a.size > WORD and a.builder.target.has("ternary", a.size):
            majority = (b | c) & a | b & c
        else:
            majority = b_xor_c & a_xor_b ^ b
        new_a = t1 + majority.named("majority") + self._turns(a, self.sums[0]).named("sum_a")
        return [self.trim(new_a).named("a"), a, b, c, new_e, e, f, g, a_xor_b]

    def trim(self, word: Expr) -> Expr:
        return word & 2**32 - 1 if self._has_spare_bits(word) else word

    def _has_spare_bits(self, word: Expr) -> bool:
        return word.size == WORD and self.bits == 32

    def _sigma(self, word: Expr, counts: Counts) -> Expr:
        return (self._turns(word, counts[:2]) ^ word >> counts[2]).named("sigma")

    def _turns(self, word: Expr, counts: Sequence[int]) -> Expr:
        """The sum of some rotations. It leaves rubbish in spare bits."""
        if self._has_spare_bits(word):
            twice = (word | word << 32).named("twice")
            return total(twice >> turn for turn in counts)
        return total(rotate_right(word, turn) for turn in counts)


SHA256 = Sha2(32, 64, ((2, 13, 22), (6, 11, 25)), ((7, 18, 3), (17, 19, 10)), 32)
SHA512 = Sha2(64, 80, ((28, 34, 39), (14, 18, 41)), ((1, 8, 7), (19, 61, 6)), 64)
SHA384 = replace(SHA512, digest_size=48, first_prime=8)
