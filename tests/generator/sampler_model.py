"""The samplers of docs/samplers.md on Python sets and integers."""


class GaveUpError(Exception):
    pass


class Model:
    """`read(size)` gives the stream's next bytes."""

    def __init__(self, plan, read):
        self.plan, self.read, self.length = plan, read, plan.length

    def numbers(self, count, size):
        data = self.read(count * size) if count else b""
        return [int.from_bytes(data[i * size : (i + 1) * size], "little") for i in range(count)]

    def string(self):
        [bits] = self.numbers(1, (self.length + 7) // 8)
        return {i for i in range(self.length) if bits >> i & 1}

    def candidates(self, count):
        draw = self.plan.draw
        values = (number % 2**draw.bits for number in self.numbers(count, draw.size))
        return [value for value in values if value < draw.limit]

    def sample(self):
        """The output's elements."""
        plan = self.plan
        if plan.q:
            return self.uniform()
        method = getattr(self, plan.method.replace("-", "_"))
        picked = method() if plan.picks else []
        if plan.complement:
            picked = sorted(set(range(self.length)) - set(picked))
        if plan.output == "indices":
            return list(picked)
        if plan.output == "bits":
            return list(sum(1 << i for i in picked).to_bytes((self.length + 7) // 8, "little"))
        signs = picked if isinstance(picked, dict) else self.signs(set(picked))
        coefficients = [signs.get(i, 0) for i in range(self.length)]
        if plan.output == "ternary":
            return [c % 256 for c in coefficients]
        packed = sum(c + 1 << 2 * i for i, c in enumerate(coefficients))
        return list(packed.to_bytes((self.length + 3) // 4, "little"))

    def signs(self, support):
        plan = self.plan
        if plan.plus is None:
            plus = support - self.string()
        elif plan.sign_halving:
            plus = self.halve(plan.sign_halving, support, plan.plus)
        else:
            plus = support if plan.plus else ()
        return {i: 1 if i in plus else -1 for i in support}

    def rejection(self):
        picked, left = {}, self.plan.bound
        while missing := self.plan.picks - len(picked):
            if not left:
                raise GaveUpError
            picked |= dict.fromkeys(x % self.length for x in self.candidates(min(missing, left)))
            left -= min(missing, left)
        return list(picked)

    def bounded_rejection(self):
        picked = list(dict.fromkeys(x % self.length for x in self.candidates(self.plan.bound)))
        if len(picked) < self.plan.picks:
            raise GaveUpError
        return (list if self.plan.form == "index" else sorted)(picked[: self.plan.picks])

    def mceliece(self):
        count = self.plan.picks
        for _ in range(self.plan.bound):
            picked = self.candidates(count * (1 + (self.length.bit_count() > 1)))[:count]
            if len(set(picked)) == count:
                return picked
        raise GaveUpError

    def fisher_yates(self):
        words = self.numbers(self.plan.picks, 4)[:: -1 if self.plan.standard == "bike" else 1]
        slots = [i + (word * (self.length - i) >> 32) for i, word in enumerate(words)]
        for i in reversed(range(len(slots))):
            if slots[i] in slots[i + 1 :]:
                slots[i] = i
        return slots

    def sort(self):
        plan = self.plan
        if plan.standard == "ntru-hps":
            count = self.length - 1
            [bits] = self.numbers(1, (30 * count + 7) // 8)
            tags = [1] * plan.plus + [2] * plan.plus + [0] * count
            keys = [(bits >> 30 * i) % 2**30 * 4 + tags[i] ^ 2**31 for i in range(count)]
            return {i: 3 - 2 * (key % 4) for i, key in enumerate(sorted(keys)) if key % 4}
        words = self.numbers(self.length, 4)
        tags = [
            word & 2 if plan.plus is None else 2 * (i < plan.plus) for i, word in enumerate(words)
        ]
        keys = [word & ~3 | (tags[i] if i < plan.weight else 1) for i, word in enumerate(words)]
        return {i: key % 4 - 1 for i, key in enumerate(sorted(keys)) if key % 4 != 1}

    def ml_dsa(self):
        [signs], c = self.numbers(1, 8), [0] * self.length
        slot, left = self.length - self.plan.weight, self.plan.bound
        while batch := min(self.length - slot, left):
            left -= batch
            for position in self.read(batch):
                if position <= slot:
                    c[slot], c[position] = c[position], 1 - 2 * (signs & 1)
                    signs, slot = signs >> 1, slot + 1
        if slot < self.length:
            raise GaveUpError
        return {i: value for i, value in enumerate(c) if value}

    def repeated_and(self, greedy=False):
        picked, budget = set(), iter(range(self.plan.bound))

        def string():
            if next(budget, None) is None:
                raise GaveUpError
            return self.string()

        while room := self.plan.picks - len(picked):
            candidate = string() - picked
            while True:
                first = candidate & string()
                second = candidate - first
                better = len(first) > room or len(first) < len(second) <= room
                candidate = second if greedy and better else first
                if len(candidate) <= room:
                    break
            picked |= candidate
        return sorted(picked)

    def repeated_and_greedy(self):
        return self.repeated_and(greedy=True)

    def comparison(self):
        bits, threshold = self.plan.compare
        for _ in range(self.plan.bound):
            planes = [self.string() for _ in range(bits)]
            values = [sum((i in p) << j for j, p in enumerate(planes)) for i in range(self.length)]
            picked = [i for i, value in enumerate(values) if value < threshold]
            if len(picked) == self.plan.picks:
                return picked
        raise GaveUpError

    def pool_halving(self):
        return sorted(self.halve(self.plan.halving, set(range(self.length)), self.plan.picks))

    def halve(self, how, pool, missing):
        picked = set()
        for _ in range(how.strings):
            if how.steps is None and missing in (0, len(pool)):
                break
            half = pool & self.string()
            if len(half) <= missing:
                picked, pool, missing = picked | half, pool - half, missing - len(half)
            else:
                pool = half
        if how.steps is None:
            if missing not in (0, len(pool)):
                raise GaveUpError
            return picked | pool if missing else picked
        if len(pool) > how.steps:
            raise GaveUpError
        words = self.numbers(how.steps, 8)
        for i, member in enumerate(sorted(pool)):
            if (words[i] >> 8) * (len(pool) - i) >> 56 < missing:
                picked, missing = picked | {member}, missing - 1
        return picked

    def uniform(self):
        plan, values, left = self.plan, [], self.plan.bound
        while len(values) < self.length:
            missing = self.length - len(values)
            batch = min((missing + 1) // 2 if plan.draw.size == 3 else missing, left)
            if not batch:
                raise GaveUpError
            left -= batch
            if plan.draw.size == 3:
                pairs = (divmod(number, 4096)[::-1] for number in self.numbers(batch, 3))
                values += [value for pair in pairs for value in pair if value < plan.q]
            else:
                values += [x % plan.q if plan.reduce else x for x in self.candidates(batch)]
        return values[: self.length]
