"""Masks a circuit at any order: what is linear runs on each share, and gadgets do the rest."""

from fwgen.ir.program import Module
from fwgen.passes.mask.gates import isolate_gates
from fwgen.passes.mask.normal_form import normalize
from fwgen.passes.mask.shares import expand
from fwgen.passes.simplify import simplify
from fwgen.targets import Target


def mask(circuit: Module, order: int, target: Target) -> Module:
    normal = circuit.map(simplify).map(lambda function: normalize(function, target))
    return expand(normal.map(isolate_gates), order + 1, target)
