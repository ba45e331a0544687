"""AES-256-CTR as a stream that the caller keeps, and the random strings that are cut from it.

The state is the round keys, the position and the limit in bytes, and the 64 bytes of the stream
that were made last. It is the same on every target.
"""

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.ir.values import UNBOUNDED
from fwgen.kernels.bits import clear
from fwgen.kernels.lanes import WORD
from fwgen.kernels.registry import Status
from fwgen.kernels.symmetric import aes, aes_sliced
from fwgen.kernels.symmetric.copying import copy_some, smaller_size
from fwgen.kernels.symmetric.sponge import SPONGES

_POSITION = aes.ROUND_KEYS_SIZE
_LIMIT = _POSITION + WORD
_BUFFER, _BUFFER_SIZE = _LIMIT + WORD, aes_sliced.BATCH
STATE_SIZE = _BUFFER + _BUFFER_SIZE
_OK = Status.OK.value


def init(k: Builder, state: Span, seed: Span, budget: Expr) -> None:
    aes.expand_key(k, state.part(0, aes.ROUND_KEYS_SIZE), seed)
    state.store_word(_POSITION, k.number(0))
    state.store_word(_LIMIT, budget * aes.BLOCK)
    clear(state.part(_BUFFER))


def init_hashed(k: Builder, state: Span, seed: Span, budget: Expr) -> None:
    init(k, state, SPONGES["sha3-256"].digest_short(k, seed), budget)


def read(k: Builder, state: Span, out: Span, size: Expr) -> None:
    k.result(_take(k, state, out, size))


def _take(k: Builder, state: Span, out: Span, size: Expr) -> Expr:
    return k.word_from(
        "aes_take",
        "Set out to the next size bytes of the stream, if the budget has them, and give a status.",
        _take_if_allowed,
        state=Out(state, shared=True),
        out=Out(out),
        size=size,
    )


def _take_if_allowed(k: Builder, state: Span, out: Span, size: Expr) -> Expr:
    reason = "The stream's budget, and how many bytes were read before."
    position, limit = (
        k.declassify(state.load_word(at).named(name), reason)
        for name, at in (("position", _POSITION), ("limit", _LIMIT))
    )
    status = k.variable("status", Status.EXHAUSTED.value, secret=False)
    with k.when(limit - position, ">=", size):
        k.note("First what the last read left in the buffer.")
        state.store_word(_POSITION, position + size)
        buffer = state.part(_BUFFER)
        buffered = smaller_size(k, "buffered", size, k.number(0) - position & _BUFFER_SIZE - 1)
        copy_some(k, out, buffer.part(position & _BUFFER_SIZE - 1, UNBOUNDED), buffered)
        with k.when(buffered, "<", size):
            _make(k, state, out.part(buffered, UNBOUNDED), size - buffered, position + buffered)
        status.set(_OK)
    return status.get()


def _make(k: Builder, state: Span, out: Span, size: Expr, position: Expr) -> None:
    """`position` is a multiple of the buffer's size."""
    k.note("Then whole batches, straight into out.")
    keys, counter = state.part(0, aes.ROUND_KEYS_SIZE), k.scratch("counter", WORD)
    if aes.is_sliced(k.target):
        round_keys, keys = keys, k.scratch("sliced_keys", aes_sliced.KEYS_SIZE)
        aes_sliced.slice_keys(k, keys, round_keys)
    counter.store_word(0, position >> 4)
    mode, left = aes.CounterMode(keys, counter), k.variable("left", size, secret=False)
    for batch in aes.batch_sizes(k.target):
        if batch >= _BUFFER_SIZE:
            with k.repeat_while(left, ">=", batch):
                mode.fill(k, out.part(size - left.get(), batch))
                left.set(left.get() - batch)
    rest = left.get()
    with k.when(rest, "!=", 0):
        k.note("The last bytes come through the buffer.")
        mode.fill(k, state.part(_BUFFER))
        copy_some(k, out.part(size - rest, UNBOUNDED), state.part(_BUFFER), rest)


def random_string(k: Builder, state: Span, out: Span, bits: Expr) -> None:
    k.result(_string(k, state, out, bits)[0])


def _string(k: Builder, state: Span, out: Span, bits: Expr) -> tuple[Expr, Expr]:
    """The status, and the string's size in bytes."""
    whole, spare = (bits >> 3).named("whole_bytes"), (bits & 7).named("last_bits")
    size = (whole + (spare + 7 >> 3)).named("size")
    status = _take(k, state, out, size)
    with k.when(status, "==", _OK), k.when(spare, "!=", 0):
        out.store_word(whole, out.load_word(whole, 1) & (k.number(1) << spare) - 1, 1)
    return status, size


def random_string_odd(k: Builder, state: Span, out: Span, bits: Expr) -> None:
    result = k.variable("status", Status.ARGUMENT.value, secret=False)
    with k.when(bits, "!=", 0):
        status, size = _string(k, state, out, bits)
        result.set(status)
        with k.when(status, "==", _OK):
            k.note("Flip bit 0 if the weight is even.")
            folded, whole = k.variable("folded", 1), (size & -WORD).named("whole_words")
            with k.loop("at", whole, WORD) as at:
                folded.set(folded.get() ^ out.load_word(at))
            with k.loop("byte", size & WORD - 1) as byte:
                folded.set(folded.get() ^ out.load_word(whole + byte, 1))
            even = folded.get()
            for distance in (32, 16, 8, 4, 2, 1):
                even = (even ^ even >> distance).named("even")
            out.store_word(0, out.load_word(0, 1) ^ even & 1, 1)
    k.result(result.get())
