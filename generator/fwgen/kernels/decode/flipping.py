"""The decoders, BitFlip and Black-Gray-Flip, from the steps of either engine."""

from contextlib import nullcontext
from dataclasses import dataclass

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.bits import clear, copy_bits, copy_exactly, count_bits
from fwgen.kernels.decode.engine import Engine
from fwgen.kernels.sample.lists import ENTRY
from fwgen.kernels.sample.strings import Strings
from fwgen.kernels.words import larger, remainder
from fwgen.plan.decoder.model import AffineThreshold, DecoderPlan, FixedThreshold, LargestCounter

BLOCKS = 2
_MASKED_PASSES = 2  # of Black-Gray-Flip, after pass 0: the black positions, then the gray


def block_of(pair: Span, block: Expr | int) -> Span:
    size = pair.size // BLOCKS
    return pair.part(block * size, size)


def affine(rule: AffineThreshold, weight: Expr) -> Expr:
    return larger(weight * rule.multiplier + rule.addend >> rule.shift, rule.floor)


@dataclass(frozen=True)
class Decoder:
    """Each of `e`, `columns`, `routes` and `flips` is a pair, with a half for each block."""

    plan: DecoderPlan
    engine: Engine

    @property
    def route_size(self) -> int:
        return ENTRY * self.plan.d * (2 if self.plan.reduced_weight else 1)

    def make_route(self, route: Span, indices: Span) -> None:
        """With Reduced Weight each pass makes its own, from a stretch of the list taken twice."""
        if self.plan.reduced_weight:
            for copy in range(2):
                copy_exactly(route.part(copy * indices.size), indices, 8 * indices.size)
        else:
            self.engine.make_route(route, indices)

    def prepare(self, given: Span, h0: Span, h1: Span) -> tuple[Span, Span, Span]:
        """New scratch for `decode`: a copy of the syndrome, the columns and the routes."""
        k = given.builder
        columns = k.scratch("columns", BLOCKS * self.engine.column_size)
        routes = k.scratch("routes", BLOCKS * self.route_size)
        syndrome = k.scratch("remaining", given.size)
        copy_bits(syndrome, given, self.plan.r)
        for block, h in enumerate((h0, h1)):
            self.engine.make_column(block_of(columns, block), h)
            self.make_route(block_of(routes, block), h)
        return syndrome, columns, routes

    def on_line(self, rule: AffineThreshold, weight: Expr, _routes: Span) -> Expr:
        """The search for a better line overrides this, and brings its line with the routes."""
        return affine(rule, weight)

    def weight(self, syndrome: Span) -> Expr:
        return syndrome.builder.word_from(
            f"syndrome_weight{self.engine.suffix}",
            "Count the unsatisfied checks.",
            lambda _, syndrome: count_bits(syndrome, self.plan.r),
            syndrome=syndrome,
        )

    def update(self, syndrome: Span, flips: Span, column: Span) -> None:
        syndrome.builder.subroutine(
            f"apply_flips{self.engine.suffix}",
            "Add to the syndrome what flipping these positions of one block changes.",
            self.engine.update,
            syndrome=Out(syndrome, shared=True),
            flips=flips,
            column=column,
        )

    def decode(
        self, e: Span, syndrome: Span, columns: Span, routes: Span, passes: Expr, updates: Expr
    ) -> Expr | None:
        """On public data, this gives the number of passes that found a syndrome other than zero."""
        return e.builder.subroutine(
            f"flip_bits{self.engine.suffix}",
            "Set e to the estimate after so many passes. The syndrome follows the first `updates`.",
            self._run,
            e=Out(e),
            syndrome=Out(syndrome),
            columns=columns,
            routes=routes,
            passes=passes,
            updates=updates,
        )

    def _run(
        self,
        k: Builder,
        *,
        e: Span,
        syndrome: Span,
        columns: Span,
        routes: Span,
        passes: Expr,
        updates: Expr,
    ) -> Expr | None:
        flips = k.scratch("flips", e.size)
        marks = {}
        if self.plan.algorithm == "bgf":
            marks["black_and_gray"] = Out(k.scratch("black_and_gray", _MASKED_PASSES * e.size))
        clear(e)
        used = None if syndrome.memory.buffer.secret else k.variable("used", 0)
        with k.loop("number", passes) as number:
            weight = self.weight(syndrome).named("weight")
            # No threshold is below 1, so a zero syndrome flips nothing, and we may stop.
            with k.when(weight, "!=", 0) if used else nullcontext():
                if used:
                    used.set(number + 1)
                k.subroutine(
                    f"choose_flips{self.engine.suffix}",
                    "Set flips to the positions that the pass of this number flips.",
                    self._choose,
                    flips=Out(flips),
                    syndrome=syndrome,
                    routes=routes,
                    number=number,
                    weight=weight,
                    **marks,
                )
                k.note("The flips take effect together.")
                Strings(k, 8 * e.size).set(e, lambda old, new: old ^ new, e, flips)
                with k.when(number, "<", updates), k.loop("block", BLOCKS) as block:
                    self.update(syndrome, block_of(flips, block), block_of(columns, block))
        return used.get() if used else None

    def _choose(
        self,
        k: Builder,
        *,
        flips: Span,
        syndrome: Span,
        routes: Span,
        number: Expr,
        weight: Expr,
        black_and_gray: Span | None = None,
    ) -> None:
        engine, rule = self.engine, self.plan.threshold
        table = engine.tabulate(syndrome)
        together = isinstance(rule, LargestCounter)
        counts = k.scratch("counts", engine.counts_size * (BLOCKS if together else 1))
        threshold = k.variable("threshold", 0)
        if isinstance(rule, LargestCounter):
            k.note("The threshold follows the largest counter of both blocks.")
            with k.loop("block", BLOCKS) as block:
                own = block_of(counts, block)
                self._count(own, table, block_of(routes, block), number)
                contract = "Find the largest counter."
                most = k.word_from(f"largest{engine.suffix}", contract, engine.largest, counts=own)
                threshold.set(larger(threshold.get(), most))
            threshold.set(larger(threshold.get(), rule.delta + 1) - rule.delta)
        elif isinstance(rule, FixedThreshold):
            by_pass = rule.values[:1] * (self.plan.passes - self.plan.iterations) + rule.values
            threshold.set(k.table("thresholds", bytes(by_pass)).load_word(number, 1))
        else:
            threshold.set(self.on_line(rule, weight, routes))
        if black_and_gray:
            with k.when(number - 1, "<", _MASKED_PASSES):
                threshold.set(self.plan.masked_threshold)
        with k.loop("block", BLOCKS) as block:
            own = block_of(counts, block) if together else counts
            if not together:
                self._count(own, table, block_of(routes, block), number)
            self._at_least(block_of(flips, block), own, threshold.get())
            if black_and_gray:
                marks = block_of(black_and_gray, block)
                self._mark(block_of(flips, block), marks, own, threshold.get(), number)

    def _count(self, counts: Span, table: Span, route: Span, number: Expr) -> None:
        k, plan = counts.builder, self.plan
        if skipped := plan.reduced_weight:
            k.note(f"Reduced Weight: leave out the next {skipped} indices.")
            first = remainder((number + 1) * skipped, plan.d, (plan.passes + 1) * skipped)
            kept = route.part(first, ENTRY * self.engine.counted, ENTRY)
            route = k.scratch("route", kept.size)
            self.engine.make_route(route, kept)
        self.engine.count(counts, table, route.part(0, ENTRY * self.engine.counted))

    def _at_least(self, out: Span, counts: Span, threshold: Expr) -> None:
        out.builder.subroutine(
            f"at_least{self.engine.suffix}",
            "Set out to the positions whose counters have reached the threshold.",
            self.engine.at_least,
            out=Out(out),
            counts=counts,
            threshold=threshold,
        )

    def _mark(self, flips: Span, marks: Span, counts: Span, threshold: Expr, number: Expr) -> None:
        k, gap = flips.builder, self.plan.gray_gap
        strings = Strings(k, 8 * flips.size)
        black, gray = marks.part(0, flips.size), marks.part(flips.size)
        with k.when(number, "==", 0):
            k.note("Black positions flip now. Gray ones come near the threshold.")
            self._at_least(gray, counts, larger(threshold, gap) - gap)
            strings.set(black, lambda flipped: flipped, flips)
            strings.set(gray, lambda near, flipped: near ^ flipped, gray, flips)
        with k.when(number - 1, "<", _MASKED_PASSES):
            k.note("Pass 1 flips only black positions, and pass 2 only gray ones.")
            allowed = marks.part((number - 1) * flips.size, flips.size)
            strings.set(flips, lambda chosen, marked: chosen & marked, flips, allowed)
