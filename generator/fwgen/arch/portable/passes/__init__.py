"""After scheduling, what the vectors of runtime/lanes.h cannot do is made of what they can."""

from fwgen.arch.portable.passes.literals import with_literals
from fwgen.arch.portable.passes.shuffles import lower_shuffles
from fwgen.ir.program import Module
from fwgen.passes import OwnPasses
from fwgen.passes.simplify import simplify
from fwgen.targets import Target


class _Passes(OwnPasses):
    def after_scheduling(self, module: Module, target: Target) -> Module:
        return lower_shuffles(module, target).map(simplify).map(with_literals)


PASSES = _Passes()
