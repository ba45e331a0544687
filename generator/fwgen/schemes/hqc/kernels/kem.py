"""HQC. docs/kem.md gives the formats, and the functions G, H, I and J."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate

from fwgen.arithmetic import round_up
from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.bits import bits_from, clear, copy_exactly, differs, write_bits
from fwgen.kernels.kem.elements import has_padding, new_elements, read_whole_bytes
from fwgen.kernels.kem.scheme import Kem, Sizes
from fwgen.kernels.lanes import WORD
from fwgen.kernels.logic import select
from fwgen.kernels.ring.elements import multiply_each
from fwgen.kernels.sample.by_indices import draw_of, fisher_yates
from fwgen.kernels.sample.in_turn import draw_in_turn
from fwgen.kernels.sample.lists import ENTRY
from fwgen.kernels.sample.scatter import indices_to_bits
from fwgen.kernels.sample.stream import SLACK, ReadyStream, seed_with_suffix
from fwgen.kernels.symmetric.hashes import Expansion, Hashes, Message
from fwgen.kernels.vectors import total
from fwgen.kernels.words import mask_of
from fwgen.plan.ring import RingPlan
from fwgen.schemes.hqc.kernels import reed_muller
from fwgen.schemes.hqc.plan import SALT_BYTES, SEED_BYTES, HqcPlan

_ERRORS = 3  # r2, e and r1


class _Domain(IntEnum):
    """The last byte that each function hashes."""

    MESSAGE = 0  # G
    KEY = 1  # H
    SEEDS = 2  # I
    REJECTION = 3  # J


@dataclass(frozen=True)
class Hqc(Kem):
    hash_functions = "sha3-256", "sha3-512", "shake256"

    hashes: Hashes
    plan: HqcPlan
    ring: RingPlan

    @property
    def revision(self) -> str:
        return self.plan.revision.name

    @property
    def sizes(self) -> Sizes:
        plan, message = self.plan, self.plan.code.dimension
        public = 2 * self.ring.padded_size + SEED_BYTES
        whole_key = plan.public_key_size + 2 * SEED_BYTES + message
        return Sizes(
            public_key=plan.public_key_size,
            secret_key=SEED_BYTES if plan.revision.secret_key_is_seed else whole_key,
            ciphertext=plan.ciphertext_size,
            shared_secret=SEED_BYTES,
            keypair_seed=SEED_BYTES,
            encaps_seed=message + SALT_BYTES,
            encaps_requests=(message, SALT_BYTES),
            prepared_public_key=public,
            prepared_secret_key=self.ring.padded_size + public + message,
        )

    @property
    def notice(self) -> tuple[str, ...]:
        plan, code = self.plan, self.plan.code
        numbers = (
            f"n = {self.ring.r}, w = {plan.key.weight}, wr = {plan.error.weight}, "
            f"n1 = {code.length}, n2 = {8 * code.block_size} and k = {code.dimension}"
        )
        return f"HQC, revision {self.revision}, with {numbers}.", plan.standing

    def _set_vector(self, out: Span, indices: Span, weight: int, *, added: bool = False) -> None:
        r = self.ring.r

        def body(_: Builder, out: Span, indices: Span) -> None:
            ones = indices_to_bits(indices, r, weight)
            terms = [ones, out] if added else [ones]
            write_bits(out, r, lambda first: total(bits_from(term, first) for term in terms))

        verb, place = ("Add", "to") if added else ("Put", "in")
        contract = f"{verb} the element with ones at {weight} indices {place} out."
        name = f"{verb.lower()}_{weight}_ones"
        out.builder.subroutine(name, contract, body, out=Out(out), indices=indices)

    def _message(self, function: str, name: str, domain: _Domain, *parts: Span) -> Message:
        k, size = parts[0].builder, sum(part.size for part in parts)
        message = self.hashes.message(k, function, name, size + 1)
        _join(message.content, *parts)
        message.content.store_word(size, k.number(int(domain)), 1)
        return message

    def _stream(self, name: str, seed: Span, size: int, suffix: bytes | None = None) -> Expansion:
        marks = self.plan.stream_suffix if suffix is None else suffix
        marked = seed_with_suffix(seed, [seed.builder.number(mark) for mark in marks])
        return self.hashes.shake256(name, marked, size, SLACK)

    def _key_stream(self, seed: Span, vectors: int) -> Expansion:
        key = self.plan.key
        return self._stream("candidates", seed, vectors * draw_of(key).bytes_for(key.bound))

    @property
    def _error_size(self) -> int:
        return self.plan.read_size(ENTRY * self.plan.error.weight)

    def _error_stream(self, g: Span) -> Expansion:
        return self._stream("positions", g.part(SEED_BYTES), _ERRORS * self._error_size)

    # Key generation

    def _derive_keys(self, k: Builder, seed: Span, y: Span, h: Span, s: Span) -> list[Span]:
        """Set the three elements, and give the seed of h, that of y and x, and sigma."""
        sizes = SEED_BYTES, SEED_BYTES, self.plan.code.dimension
        secrets = k.scratch("seeds_and_sigma", sum(sizes))
        k.subroutine(
            "derive_keys",
            "From seed, set y, h and s, and set secrets to the seed of h, that of y, and sigma.",
            self._write_keys,
            y=Out(y, shared=True),
            h=Out(h, shared=True),
            s=Out(s, shared=True),
            secrets=Out(secrets),
            seed=seed,
        )
        return _cut(secrets, *sizes)

    def _write_keys(
        self, k: Builder, *, y: Span, h: Span, s: Span, secrets: Span, seed: Span
    ) -> None:
        plan, ring, message = self.plan, self.ring, self.plan.code.dimension
        k.note("Derive sigma, and the seeds of the secret and of h.")
        derived = self._stream("derived", seed, SEED_BYTES + message, plan.first_stream_suffix)
        seed_pke, sigma = _cut(derived.output(), SEED_BYTES, message)
        seeds = self._message("sha3-512", "seeds", _Domain.SEEDS, seed_pke).digest()
        seed_dk, seed_ek = _cut(seeds, SEED_BYTES, SEED_BYTES)
        _join(secrets, seed_ek, seed_dk, sigma)
        drawn, uniform = self._key_stream(seed_dk, 2), self._stream("uniform", seed_ek, ring.size)
        self.hashes.advance_together(drawn, uniform)
        y_indices, x_indices = draw_in_turn(plan.key, drawn.output(), 2)
        k.note("s is x + h * y.")
        k.call("poly_from_bytes", h, uniform.output().part(0, ring.size))
        self._set_vector(y, y_indices, plan.key.weight)
        k.call("poly_mul", s, h, y)
        self._set_vector(s, x_indices, plan.key.weight, added=True)

    def keypair(self, k: Builder, pk: Span, sk: Span, seed: Span) -> None:
        y, h, s = (new_elements(self.ring, k, name) for name in "yhs")
        seed_ek, seed_dk, sigma = self._derive_keys(k, seed, y, h, s)
        _join(pk, seed_ek, s.part(0, self.ring.size))
        stored = () if self.plan.revision.secret_key_is_seed else (pk, seed_dk, sigma)
        _join(sk, *stored, seed)

    def public_key_fault(self, _k: Builder, pk: Span) -> Expr:
        return has_padding(self.ring, pk.part(SEED_BYTES))

    def secret_key_fault(self, k: Builder, sk: Span) -> Expr:
        given, expected = (_padded(k, name, sk.size) for name in ("given", "expected"))
        _join(given, sk)
        if self.plan.revision.secret_key_is_seed:
            clear(expected)
            return differs(given, expected) ^ 1
        k.note("Make the key again from its seed.")
        pk, seed = k.scratch("pk", self.sizes.public_key), sk.part(sk.size - SEED_BYTES)
        self.keypair(k, pk, expected.part(0, sk.size), seed)
        return differs(given, expected)

    @property
    def sound_secret_key(self) -> str:
        if self.plan.revision.secret_key_is_seed:
            return "it is not all zeros. It is a seed, so other damage only gives another key."
        return "it is the key that its own seed gives."

    # Encapsulation. A prepared public key is h, s and H(pk).

    def _public_parts(self, key: Span) -> list[Span]:
        return _cut(key, self.ring.padded_size, self.ring.padded_size, SEED_BYTES)

    def prepare_public_key(self, k: Builder, key: Span, pk: Span) -> None:
        contract = "Set key to h, s and the hash of pk."
        k.subroutine("expand_public_key", contract, self._expand, key=Out(key, shared=True), pk=pk)

    def _expand(self, k: Builder, key: Span, pk: Span) -> None:
        h, s, pk_hash = self._public_parts(key)
        hashed = self._message("sha3-256", "public_key", _Domain.KEY, pk)
        uniform = self._stream("uniform", pk.part(0, SEED_BYTES), self.ring.size)
        self.hashes.advance_together(hashed, uniform)
        read_whole_bytes(self.ring, s, pk.part(SEED_BYTES))
        k.call("poly_from_bytes", h, uniform.output().part(0, self.ring.size))
        _join(pk_hash, hashed.digest())

    def encapsulate(self, k: Builder, ct: Span, ss: Span, key: Span, seed: Span) -> None:
        m, salt = _cut(seed, self.plan.code.dimension, SALT_BYTES)
        g = self._derive(key, m, salt)
        _join(ct, *self._encrypt(key, m, self._error_stream(g)), salt)
        _join(ss, g.part(0, SEED_BYTES))

    def _derive(self, key: Span, m: Span, salt: Span) -> Span:
        """G: the shared secret, and then the seed of the errors."""
        pk_hash = self._public_parts(key)[-1]
        return self._message("sha3-512", "session", _Domain.MESSAGE, pk_hash, m, salt).digest()

    def _encrypt(self, key: Span, m: Span, positions: Expansion) -> tuple[Span, Span]:
        """The bytes of u and of v, in new scratch."""
        k = key.builder
        u, v = (new_elements(self.ring, k, name) for name in "uv")
        k.subroutine(
            "encrypt",
            "Set u and v to m under the prepared key, with the errors that positions gives.",
            self._write_ciphertext,
            u=Out(u, shared=True),
            v=Out(v, shared=True),
            key=key,
            m=m,
            positions=positions.output(),
        )
        return u.part(0, self.ring.size), v.part(0, self.plan.code.size)

    def _write_ciphertext(
        self, k: Builder, *, u: Span, v: Span, key: Span, m: Span, positions: Span
    ) -> None:
        ring, code, error = self.ring, self.plan.code, self.plan.error
        h, s, _ = self._public_parts(key)

        def indices(nth: int) -> Span:
            return fisher_yates(error, ReadyStream(positions.part(nth * self._error_size)))

        k.note("Draw r2 into u, and multiply s and h by it.")
        self._set_vector(u, indices(0), error.weight)
        multiply_each(ring, u, (v, s), (u, h))
        k.note("v is the codeword, plus as much of s * r2 + e.")
        self._set_vector(v, indices(1), error.weight, added=True)
        symbols, codeword = k.scratch("symbols", code.length), new_elements(ring, k, "codeword")
        k.call("rs_encode", symbols, m)
        k.call("rm_encode", codeword.part(0, code.size), symbols)
        clear(codeword.part(code.size))
        k.call("poly_add", v, v, codeword)
        k.note("u is h * r2 + r1.")
        self._set_vector(u, indices(2), error.weight, added=True)

    # Decapsulation. A prepared secret key is y, the prepared public key and sigma.

    def _secret_parts(self, key: Span) -> list[Span]:
        sizes = self.ring.padded_size, self.sizes.prepared_public_key, self.plan.code.dimension
        return _cut(key, *sizes)

    def prepare_secret_key(self, k: Builder, key: Span, sk: Span) -> None:
        contract = "Set key to y, the prepared public key and sigma."
        expand = self._regenerate if self.plan.revision.secret_key_is_seed else self._unpack
        k.subroutine("expand_secret_key", contract, expand, key=Out(key, shared=True), sk=sk)

    def _regenerate(self, k: Builder, key: Span, sk: Span) -> None:
        y, public, sigma = self._secret_parts(key)
        h, s, pk_hash = self._public_parts(public)
        seed_ek, _, derived_sigma = self._derive_keys(k, sk, y, h, s)
        pk = seed_ek, s.part(0, self.ring.size)
        _join(pk_hash, self._message("sha3-256", "public_key", _Domain.KEY, *pk).digest())
        _join(sigma, derived_sigma)

    def _unpack(self, k: Builder, key: Span, sk: Span) -> None:
        y, public, sigma = self._secret_parts(key)
        pk, seed_dk, stored_sigma = _cut(sk, self.sizes.public_key, SEED_BYTES, sigma.size)
        (indices,) = draw_in_turn(self.plan.key, self._key_stream(seed_dk, 1).output(), 1)
        self._set_vector(y, indices, self.plan.key.weight)
        self.prepare_public_key(k, public, pk)
        _join(sigma, stored_sigma)

    def decapsulate(self, k: Builder, ss: Span, ct: Span, key: Span) -> None:
        y, public, sigma = self._secret_parts(key)
        received, salt = _cut(ct, ct.size - SALT_BYTES, SALT_BYTES)
        m = k.scratch("m", self.plan.code.dimension)
        contract = "Set m to what v + u * y decodes to."
        k.subroutine("decrypt", contract, self._decrypt, m=Out(m), ct=received, y=y)
        k.note("Encrypt m again, and meanwhile hash the ciphertext for a rejection.")
        g, pk_hash = self._derive(public, m, salt), self._public_parts(public)[-1]
        rejection = self._message("sha3-256", "rejection", _Domain.REJECTION, pk_hash, sigma, ct)
        positions = self._error_stream(g)
        self.hashes.advance_together(rejection, positions)
        other = k.scratch("rejection_secret", SEED_BYTES)
        _join(other, rejection.digest())
        u, v = self._encrypt(public, m, positions)
        given, expected = (_padded(k, name, received.size) for name in ("given", "expected"))
        _join(given, received)
        _join(expected, u, v)
        k.note("Implicit rejection: choose between the two secrets with a mask.")
        rejected = mask_of(differs(given, expected)).named("rejected")
        for at in range(0, SEED_BYTES, WORD):
            ss.store_word(at, select(rejected, g.load_word(at), other.load_word(at)))

    def _decrypt(self, k: Builder, m: Span, ct: Span, y: Span) -> None:
        ring, code = self.ring, self.plan.code
        u, noisy = new_elements(ring, k, "u"), reed_muller.new_blocks(code, k)
        k.call("poly_from_bytes", u, ct.part(0, ring.size))
        k.call("poly_mul", u, u, y)
        _join(noisy, ct.part(ring.size))
        clear(noisy.part(code.size))
        write_bits(noisy, 8 * code.size, lambda at: bits_from(noisy, at) ^ bits_from(u, at))
        symbols = k.scratch("symbols", code.length)
        reed_muller.decode_blocks(code, symbols, noisy)
        k.call("rs_decode", m, symbols)


def _padded(k: Builder, name: str, size: int) -> Span:
    """Whole vectors, with zeros after `size` bytes."""
    padded = k.scratch(name, round_up(size, k.target.vector_size))
    clear(padded.part(padded.size - k.target.vector_size))
    return padded


def _cut(whole: Span, *sizes: int) -> list[Span]:
    starts = accumulate(sizes, initial=0)
    return [whole.part(start, size) for start, size in zip(starts, sizes, strict=False)]


def _join(out: Span, *parts: Span) -> None:
    for place, part in zip(_cut(out, *(part.size for part in parts)), parts, strict=True):
        copy_exactly(place, part, 8 * part.size)
