"""Random modules, with more live values than registers, nested regions, calls and refills."""

import random
from dataclasses import replace

from interpreter import interpret

from fwgen.ir.builder import ModuleBuilder, Out
from fwgen.ir.truth import NUMBER
from fwgen.ir.values import Kind
from fwgen.kernels.words import shift_by_secret

SIZE = 512  # of the entry point's two buffers


def random_module(seed, target):
    module = ModuleBuilder(target)
    with module.function("main", "A random program.", exported=True) as k:
        out, data = k.buffer("out", SIZE, writable=True), k.buffer("data", SIZE)
        author = _Author(random.Random(seed), k, out, data, k.word("generator", generator=True))
        k.result(author.function(depth=0))
    return module.finish()


def random_data(seed):
    return random.Random(seed).randbytes(SIZE)


def generator_bytes(size):
    return bytes(range(1, size + 1))


def run(module, seed):
    out = bytearray(SIZE)
    return interpret(module, "main", out, random_data(seed), generator_bytes), bytes(out)


class _Author:
    def __init__(self, rng, k, out, data, generator):
        self.rng, self.k, self.out, self.data, self.generator = rng, k, out, data, generator
        self.size = k.target.vector_size

    def function(self, depth):
        k, rng = self.k, self.rng
        self.public = [k.number(rng.randrange(4))]
        self.words = [self.data.load_word(8 * i) for i in range(rng.randint(1, 18))]
        self.vectors = [self.data.load(3 * i, self.size) for i in range(rng.randint(1, 40))]
        self.variables = [
            (k.variable("carried", rng.choice(pool)), pool)
            for pool in [self.words, self.vectors] * 2
        ]
        self.block(depth)
        k.note("Use every value, so that all of them stay live.")
        for variable, pool in self.variables:
            pool.append(variable.get())
        total = self.out.load(0, self.size)
        for vector in self.vectors:
            total += vector
        self.out.store(0, total)
        total = self.out.load_word(SIZE - 8)
        for word in self.words:
            total = total * 3 + word
        self.out.store_word(SIZE - 8, total)
        return total

    def block(self, depth):
        steps = [self.word, self.vector, self.vector, self.memory, self.carry]
        if depth < 3:
            steps += [lambda: self.region(depth + 1)] + [lambda: self.call(depth + 2)] * (depth < 2)
        for _ in range(self.rng.randint(1, 16 - 4 * depth)):
            self.rng.choice(steps)()

    def word(self):
        rng = self.rng
        a, b = rng.choice(self.words), rng.choice(self.words)
        options = [
            lambda: a ^ b,
            lambda: a - b,
            lambda: a * b,
            lambda: a * rng.randrange(2, 99),
            lambda: a & rng.getrandbits(64) | b,
            lambda: a + rng.getrandbits(33),
            lambda: a >> rng.choice(self.public) ^ b << rng.randrange(64),
            lambda: (a & 1).apply("mask_of") & b,
            lambda: a ^ (a ^ b) & (b & 1).apply("mask_of"),
            lambda: a + (a - rng.choice([b, 1, 9]) >> 63),
            lambda: a + shift_by_secret(b, a & 63, left=rng.random() < 0.5),
        ]
        self.words.append(rng.choice(options)())

    def vector(self):
        rng = self.rng
        a, b, c = (rng.choice(self.vectors) for _ in range(3))
        options = [
            lambda: a ^ b ^ c,
            lambda: a & b | c ^ a,
            lambda: a + b,
            lambda: a >> 35 | b << rng.choice([28, 29]),
            lambda: a >> rng.randrange(64) ^ rng.getrandbits(3),
            lambda: a.view(16).apply("unpack_high", b).view(64),
            lambda: a.apply("align_bytes", b, rng.randrange(1, 16)),
        ]
        # A long shift may leave one bit, which is data here.
        self.vectors.append(replace(rng.choice(options)(), truth=NUMBER))

    def memory(self):
        """Stores overlap each other and the loads, and some write only part of a word."""
        rng, k = self.rng, self.k
        place = self.out.part(rng.choice(self.public), 200).part(rng.randrange(100))
        self.out.part(40, 100).named("middle")
        width = rng.choice([1, 2, 4, 8])
        a, b = rng.choice(self.vectors), rng.choice(self.vectors)
        options = [
            lambda: place.store(0, a),
            lambda: place.store_word(0, rng.choice(self.words), width),
            lambda: self.vectors.append(place.load(0, self.size)),
            lambda: self.words.append(place.load_word(0, width)),
            lambda: self.words.append(k.refill(self.generator, place.part(0, width))),
            lambda: self.public.append(k.declassify(rng.choice(self.words) & 3, "It is a test.")),
        ]
        if k.target.has("test") and not (a.is_zero or b.is_zero):
            masks = [k.op("test", a, x, kind=Kind.MASK, lane=8) for x in self.vectors[-9:]]
            options.append(lambda: [place.store_word(i, mask) for i, mask in enumerate(masks)])
        rng.choice(options)()

    def carry(self):
        variable, pool = self.rng.choice(self.variables)
        pool.append(variable.get())
        variable.set(self.rng.choice(pool))

    def region(self, depth):
        rng, k = self.rng, self.k
        pools = self.public, self.words, self.vectors
        lengths = list(map(len, pools))
        kind, bound = rng.randrange(5), rng.choice([*self.public, 0, 1, 2, 3])
        if kind == 0:
            with k.pinned():
                self.block(depth)
        elif kind == 1:
            with k.when(rng.choice(self.public), rng.choice(["<", ">=", "==", "!="]), bound):
                self.block(depth)
        elif kind == 2:
            left = k.variable("left", bound, secret=False)
            with k.repeat_while(left, "!=", 0):
                self.block(depth)
                left.set(left.get() - 1)
        else:
            with k.loop("i", bound) as i:
                self.public.append(i)
                self.block(depth)
        for pool, length in zip(pools, lengths, strict=True):
            del pool[length:]

    def call(self, depth):
        def body(k, out, first, data, second, generator):
            out.store_word(16, first - second)
            _Author(self.rng, k, out, data, generator).function(depth)

        first, second = (self.rng.choice(self.words) ^ self.words[0] for _ in range(2))
        self.k.subroutine(
            f"subroutine_{self.rng.getrandbits(40)}",
            "A random subroutine.",
            body,
            out=Out(self.out, shared=True),
            first=first,
            data=self.data,
            second=second,
            generator=self.generator,
        )
