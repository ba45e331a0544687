"""Takes constant vectors out of the tables, so that a compiler can fold each word of them."""

from dataclasses import replace

from fwgen.ir.program import Function, map_ops, use_counts
from fwgen.ir.values import Constant, Space, Value


def with_literals(function: Function) -> Function:
    constants = (value for value in use_counts(function.body) if isinstance(value, Constant))
    literals: dict[Value, Value] = {constant: _literal(constant) for constant in constants}
    return replace(function, body=map_ops(function.body, lambda op: [op.renamed(literals)]))


def _literal(constant: Constant) -> Constant:
    home = constant.home
    return replace(constant, home=replace(home, buffer=replace(home.buffer, space=Space.LITERAL)))
