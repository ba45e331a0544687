"""Passes for NEON's own operations, and for loads and stores that go in pairs."""

from fwgen.arch.aarch64.passes.controls import with_own_controls
from fwgen.arch.aarch64.passes.fuse import fuse_for_sha3
from fwgen.arch.aarch64.passes.lower import lower
from fwgen.arch.aarch64.passes.neighbours import gather_neighbours
from fwgen.ir.program import Module
from fwgen.passes import OwnPasses
from fwgen.passes.simplify import simplify
from fwgen.targets import Target


class _Passes(OwnPasses):
    def before_scheduling(self, module: Module, target: Target) -> Module:
        if target.has("xor_three"):
            module = module.map(fuse_for_sha3)
        return with_own_controls(lower(module, target), target).map(simplify)

    def before_allocation(self, module: Module, target: Target) -> Module:
        return module.map(gather_neighbours)


PASSES = _Passes()
