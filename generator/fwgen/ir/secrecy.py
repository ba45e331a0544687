"""The secrecy check: no secret reaches an address, a branch or a variable-time operand."""

from collections.abc import Mapping

from fwgen.ir.program import Function, Module, Op, Test, nodes
from fwgen.ir.values import KernelError, Memory, Operand, Value

# For each operation whose time may vary: the operands that it may vary with.
VariableTime = Mapping[str, tuple[int, ...]]


class SecrecyError(KernelError):
    """A kernel would leak."""


def is_secret(operand: Operand) -> bool:
    if isinstance(operand, Memory):
        return operand.buffer.secret
    return isinstance(operand, Value) and operand.secret


def check_test(test: Test) -> None:
    for value in test.inputs():
        if value.secret:
            raise SecrecyError(f"a branch or a loop count depends on the secret {value.name}")


def check_op(op: Op, functions: Mapping[str, Function], variable_time: VariableTime) -> None:
    for arg in op.args:
        if isinstance(arg, Memory) and arg.index is not None and arg.index.secret:
            raise SecrecyError(f"an address in {arg.buffer.name} depends on a secret")
    if any(is_secret(op.args[position]) for position in variable_time.get(op.name, ())):
        raise SecrecyError(f"the time of {op.name} would depend on a secret")
    if op.name == "call":
        _check_call(op, functions[op.text])
    elif op.name == "store":
        if is_secret(op.args[1]) and not is_secret(op.args[0]):
            raise SecrecyError("a secret is stored in a public buffer")
    elif op.name == "refill":
        if is_secret(op.args[0]) or is_secret(op.args[2]) or not is_secret(op.args[1]):
            raise SecrecyError("random bytes need a public generator and size, and a secret buffer")
    elif op.name == "declassify":
        if not op.text:
            raise SecrecyError("declassify needs a reason")
    elif op.result and not op.result.secret and any(map(is_secret, op.args)):
        raise SecrecyError(f"a secret flows into the public value {op.result.name}")


def _check_call(op: Op, callee: Function) -> None:
    for arg, parameter in zip(op.args, callee.parameters, strict=True):
        taken_as_secret = (parameter.buffer or parameter.value).secret
        written = parameter.buffer is not None and parameter.buffer.writable
        if is_secret(arg) and not taken_as_secret:
            raise SecrecyError(f"{callee.name} takes {parameter.name} as public")
        if written and taken_as_secret and not is_secret(arg):
            raise SecrecyError(f"{callee.name} writes secrets to {parameter.name}")
    if op.result and not op.result.secret and returns_secret(callee):
        raise SecrecyError(f"{callee.name} returns a secret")


def returns_secret(function: Function) -> bool:
    last = function.body[-1]
    return isinstance(last, Op) and last.name == "return" and is_secret(last.args[0])


def check_module(module: Module, variable_time: VariableTime) -> None:
    """Repeat the builder's checks, on what the passes made of its output."""
    for function in module.functions.values():
        for node in nodes(function.body):
            if isinstance(node, Op):
                check_op(node, module.functions, variable_time)
            elif node.test:
                check_test(node.test)


def declassifications(module: Module, entry: str) -> list[str]:
    """The reason for each secret that an entry point makes public."""
    reasons = (text for each in module.reachable(entry) for text in each.texts("declassify"))
    return list(dict.fromkeys(reasons))
