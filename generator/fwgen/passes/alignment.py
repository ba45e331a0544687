"""Finds how well each subroutine's buffers are aligned, from all its calls."""

from math import gcd

from fwgen.ir.layout import lay_out_frames
from fwgen.ir.program import Function, Module, Op, nodes
from fwgen.ir.values import ALIGNMENT, Buffer, Memory, Operand, Space, Value, Variable


def parameter_alignments(module: Module) -> dict[Buffer, int]:
    """Powers of two. Only the workspace is taken to be aligned, and no buffer of an entry point."""
    frames, found = lay_out_frames(module), dict[Buffer, int]()
    for function in reversed(module.functions.values()):
        if function.exported:
            found |= {p.buffer: 1 for p in function.parameters if p.buffer}
        divisors = _divisors(function)
        for call in nodes(function.body):
            if not isinstance(call, Op) or call.name != "call":
                continue
            for parameter, arg in zip(
                module.functions[call.text].parameters, call.args, strict=True
            ):
                if parameter.buffer and isinstance(arg, Memory):
                    start = found.get(arg.buffer, 1)
                    if arg.buffer.space is Space.SCRATCH:
                        start = arg.buffer.start(frames.start[function.name])
                    step = arg.scale * divisors.get(arg.index, 1) if arg.index else 0
                    so_far = found.get(parameter.buffer, ALIGNMENT)
                    found[parameter.buffer] = gcd(so_far, start, arg.offset, step)
    return found


def _divisors(function: Function) -> dict[Value, int]:
    """A power of two that each word is a multiple of."""
    known: dict[Value, int] = {}

    def of(operand: Operand) -> int:
        if isinstance(operand, int):
            return gcd(ALIGNMENT, operand)
        return known.get(operand, 1) if isinstance(operand, Value) else 1

    for node in nodes(function.body):
        if not isinstance(node, Op):
            if node.kind == "for" and node.test:
                known[node.test.left] = of(node.step)
        elif node.result and not isinstance(node.result, Variable):
            match node.name, node.args:
                case "copy" | "add" | "sub", terms:
                    known[node.result] = min(map(of, terms))
                case "mul", (a, b):
                    known[node.result] = of(of(a) * of(b))
                case "shl", (a, int(count)):
                    known[node.result] = of(of(a) << count)
    return known
