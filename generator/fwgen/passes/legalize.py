"""Rewrites each operation that the target lacks into ones that it has, by ir/equivalents.py."""

from dataclasses import replace

from fwgen.ir.builder import Builder, ModuleBuilder
from fwgen.ir.equivalents import Rules, with_equivalents
from fwgen.ir.machine import Machine
from fwgen.ir.program import Module, use_counts
from fwgen.ir.values import Constant


def legalize(module: Module, target: Machine, rules: Rules | None = None) -> Module:
    """An architecture may give rules of its own instead."""
    k = spare_builder(module, target)
    return module.map(lambda each: replace(each, body=with_equivalents(each.body, k, rules)))


def spare_builder(module: Module, target: Machine) -> Builder:
    """For a pass that adds operations. It knows the module's constants."""
    values = (value for each in module.functions.values() for value in use_counts(each.body))
    constants = {value.data: value for value in values if isinstance(value, Constant)}
    return Builder(ModuleBuilder(target, constants=constants), shared=False)
