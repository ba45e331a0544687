"""Passes from IR to IR, and the order that they run in."""

from fwgen.ir.program import Module
from fwgen.ir.secrecy import check_module
from fwgen.passes.allocate import allocate
from fwgen.passes.fuse import fuse_logic
from fwgen.passes.mask.composition import check_composition
from fwgen.passes.operands import fit_operands, pass_addresses
from fwgen.passes.schedule import schedule
from fwgen.passes.simplify import simplify
from fwgen.passes.verify import verify_allocation
from fwgen.passes.words import split_vectors
from fwgen.targets import Target, x86


def optimize(module: Module, target: Target) -> Module:
    """The form that is printed as C, and that `assign_registers` takes."""
    module = module.map(simplify)
    if target.has("ternary"):
        module = module.map(fuse_logic)
    module = module.map(schedule)
    if not target.is_x86:
        module = module.map(split_vectors).map(simplify)
    check_module(module, target.variable_time)
    check_composition(module)
    return module


def assign_registers(
    module: Module, target: Target, registers: x86.RegisterFile | None = None
) -> Module:
    """The form that is printed as assembly. The allocation is verified before it is returned."""
    module = module.map(lambda function: fit_operands(function, target))
    check_module(module, target.variable_time)
    module = module.map(pass_addresses)
    allocated = allocate(module, target, registers or x86.register_file(target.features))
    verify_allocation(module, allocated, target)
    return allocated
