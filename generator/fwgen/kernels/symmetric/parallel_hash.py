"""ParallelizedHash: hash equal slices side by side, then their digests and what is left over."""

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.ir.values import UNBOUNDED
from fwgen.kernels.registry import Status
from fwgen.kernels.symmetric.copying import clear, copy, copy_some, widest_move
from fwgen.kernels.symmetric.lanes import WORD, swap_bytes
from fwgen.kernels.symmetric.sha2 import END_MARK, STATE_WORDS, Hasher, Sha2, widest

_STRIPE = 1024  # a block of every slice, in bytes


def slice_count(sha: Sha2) -> int:
    return _STRIPE // sha.block_size


def shortest_input(sha: Sha2) -> int:
    return slice_count(sha) * sha.longest_tail


def parallel_hash(sha: Sha2, k: Builder, out: Span, message: Span, size: Expr) -> None:
    slices, status = slice_count(sha), k.variable("status", Status.ARGUMENT.value, secret=False)
    with k.when(size, ">=", shortest_input(sha)):
        share = size >> slices.bit_length() - 1
        whole = (share - sha.longest_tail & -sha.block_size).named("whole_blocks")
        digests_size = slices * sha.digest_size
        last = k.scratch(
            "last_message", round_up(digests_size + _STRIPE, sha.block_size) + sha.block_size
        )
        _hash_slices(k, sha, last.part(0, digests_size), message, whole)
        k.note("The last message is the digests, and then the bytes that are in no slice.")
        sliced = ((whole + sha.longest_tail) * slices).named("sliced")
        left = (size - sliced).named("left")
        length = (left + digests_size).named("length")
        end = (length + (2 * sha.block_size - 1 - sha.longest_tail) & -sha.block_size).named("end")
        clear(k, last.part(length & -sha.block_size, sha.block_size))
        clear(k, last.part(end - sha.block_size, sha.block_size))
        copy_some(k, last.part(digests_size), message.part(sliced, UNBOUNDED), left)
        last.store_word(length, k.number(END_MARK), 1)
        last.store_word(end - WORD, swap_bytes(length << 3))
        hasher = Hasher(sha, WORD)
        state = hasher.new_state(k)
        with k.loop("at", end, sha.block_size) as at:
            hasher.absorb(k, state, last.part(at, sha.block_size))
        hasher.write_states(out, state)
        status.set(Status.OK.value)
    k.result(status.get())


def _hash_slices(k: Builder, sha: Sha2, digests: Span, message: Span, whole: Expr) -> None:
    """Each slice is `whole` bytes in whole blocks, and then the longest tail."""
    hasher, block = Hasher(sha, widest(k.target)), sha.block_size
    ways, state_size = hasher.ways, STATE_WORDS * sha.word_size
    stride = (whole + sha.longest_tail).named("slice_size")
    with k.loop("first_slice", slice_count(sha), ways) as first:
        k.note("Copy the tails and pad them. The padding just fills a block.")
        start, tails = (first * stride).named("start"), k.scratch("tails", ways * block)
        with k.loop("way", ways) as way:
            tail = tails.part(way * block, block)
            source = message.part((start + way * stride + whole).named("at"), sha.longest_tail)
            _pad_tail(k, tail, source, stride)
        k.note("Hash the whole blocks where they are, and then the tails.")
        state = hasher.new_state(k)
        with k.loop("at", whole, block) as at:
            hasher.absorb(k, state, message.part(start + at, UNBOUNDED), stride)
        hasher.absorb(k, state, tails, k.number(block))
        states = k.scratch("states", ways * state_size)
        hasher.write_states(states, state)
        with k.loop("way", ways) as way:
            digest = digests.part((first + way) * sha.digest_size, sha.digest_size)
            copy(digest, states.part(way * state_size, sha.digest_size), min(16, widest_move(k)))


def _pad_tail(k: Builder, block: Span, tail: Span, length: Expr) -> None:
    move = min(32, widest_move(k))
    copy(block, tail.part(0, tail.size - tail.size % move), move)
    copy(block.part(tail.size - move), tail.part(tail.size - move), move)
    block.store_word(tail.size, k.number(END_MARK), 1)
    clear(k, block.part(tail.size + 1, block.size - tail.size - 1 - WORD))
    block.store_word(block.size - WORD, swap_bytes(length << 3))
