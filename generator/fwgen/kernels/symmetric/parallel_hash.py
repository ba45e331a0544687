"""ParallelizedHash: hash equal slices side by side, then their digests and what is left over."""

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.ir.values import UNBOUNDED
from fwgen.kernels.bits import clear
from fwgen.kernels.lanes import WORD, swap_bytes, widest
from fwgen.kernels.registry import Status
from fwgen.kernels.symmetric.copying import copy, copy_some
from fwgen.kernels.symmetric.sha2 import Hasher
from fwgen.kernels.symmetric.sha2_steps import END_MARK, STATE_WORDS, Sha2

_STRIPE = 1024  # a block of every slice, in bytes; what no slice takes is less than this


def slice_count(sha: Sha2) -> int:
    return _STRIPE // sha.block_size


def shortest_input(sha: Sha2) -> int:
    return slice_count(sha) * sha.longest_tail


def parallel_hash(sha: Sha2, k: Builder, out: Span, message: Span, size: Expr) -> None:
    hasher, block, slices = Hasher(sha, widest(k.target)), sha.block_size, slice_count(sha)
    digests_size, batch = slices * sha.digest_size, hasher.ways * block
    status = k.variable("status", Status.ARGUMENT.value, secret=False)
    with k.when(size, ">=", shortest_input(sha)):
        share = size >> slices.bit_length() - 1
        whole = (share - sha.longest_tail & -block).named("whole_blocks")
        sliced = ((whole + sha.longest_tail) * slices).named("sliced")
        left = (size - sliced).named("left")
        length = (left + digests_size).named("length")
        end = (length + (2 * block - 1 - sha.longest_tail) & -block).named("end")
        k.note("The last message: room for the digests, the bytes in no slice, and the padding.")
        last = k.scratch("last_message", round_up(digests_size + _STRIPE + block, batch))
        with k.loop("at", end + (batch - 1) & -batch, block) as at:
            clear(last.part(at, block))
        copy_some(k, last.part(digests_size), message.part(sliced, UNBOUNDED), left)
        last.store_word(length, k.number(END_MARK), 1)
        last.store_word(end - WORD, swap_bytes(length << 3))
        schedule = hasher.new_schedule(k)
        _hash_slices(k, hasher, last.part(0, digests_size), message, whole, schedule)
        k.note("Hash the last message.")
        hasher.digest(k, out, last, end, schedule)
        status.set(Status.OK.value)
    k.result(status.get())


def _hash_slices(
    k: Builder, hasher: Hasher, digests: Span, message: Span, whole: Expr, schedule: Span
) -> None:
    """Each slice is `whole` bytes in whole blocks, and then the longest tail."""
    sha, ways = hasher.sha, hasher.ways
    block, state_size = sha.block_size, STATE_WORDS * sha.word_size
    stride = (whole + sha.longest_tail).named("slice_size")
    with k.loop("first_slice", slice_count(sha), ways) as first:
        k.note("Copy the slices' tails and pad them. The padding just fills a block.")
        start, tails = (first * stride).named("start"), k.scratch("tails", ways * block)
        with k.loop("way", ways) as way:
            tail = message.part((start + way * stride + whole).named("at"), sha.longest_tail)
            _pad_tail(k, tails.part(way * block, block), tail, stride)
        k.note("Hash the whole blocks where they are, and then the tails.")
        state = hasher.new_state(k)
        with k.loop("at", whole, block) as at:
            hasher.read_blocks(k, schedule, message.part(start + at, UNBOUNDED), stride)
            hasher.compress(k, state, schedule)
        hasher.read_blocks(k, schedule, tails, k.number(block))
        hasher.compress(k, state, schedule)
        k.note("The tails' space now takes the states, and each gives a digest.")
        hasher.write_states(tails.part(0, ways * state_size), state)
        with k.loop("way", ways) as way:
            digest = digests.part((first + way) * sha.digest_size, sha.digest_size)
            copy(digest, tails.part(way * state_size, sha.digest_size), 16)


def _pad_tail(k: Builder, block: Span, tail: Span, length: Expr) -> None:
    step = min(32, widest(k.target))
    copy(block, tail.part(0, tail.size - tail.size % step), step)
    copy(block.part(tail.size - step), tail.part(tail.size - step), step)
    block.store_word(tail.size, k.number(END_MARK), 1)
    clear(block.part(tail.size + 1, block.size - tail.size - 1 - WORD))
    block.store_word(block.size - WORD, swap_bytes(length << 3))
