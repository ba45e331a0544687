"""Turns words and 4-byte vectors into one kind of value, the 32-bit word.

A public word must stay within 32 signed bits. Its upper half is then only copies of its sign.
"""

from collections.abc import Iterator
from dataclasses import replace

from fwgen.ir.program import Function, Node, Op, Test
from fwgen.ir.secrecy import is_secret
from fwgen.ir.values import Constant, KernelError, Kind, Memory, Operand, Value, Variable
from fwgen.targets.thumb import ALL_ONES, WORD_SIZE

_BITS = 8 * WORD_SIZE
_GENERATOR_SIZE = 2 * WORD_SIZE
_ANY_LANE = ("load", "store", "copy", "xor", "and", "or", "and_not")


def narrow(function: Function) -> Function:
    narrower = _Narrower()
    parameters = tuple(replace(p, value=narrower.value(p.value)) for p in function.parameters)
    return replace(function, parameters=parameters, body=narrower.block(function.body))


def _number(number: int) -> int:
    signed = (number + 2**63) % 2**64 - 2**63
    if not -(2 ** (_BITS - 1)) <= signed <= ALL_ONES:
        raise KernelError(f"{number:#x} does not fit in {_BITS} bits")
    return int(signed & ALL_ONES)


def _step(name: str, *args: Operand) -> tuple[Op, Value]:
    result = Value(Kind.WORD, WORD_SIZE, any(map(is_secret, args)), "")
    return Op(name, result, args, WORD_SIZE, _BITS), result


class _Narrower:
    def __init__(self) -> None:
        self.values: dict[Value, Value] = {}

    def value(self, value: Value) -> Value:
        if value not in self.values:
            made = Variable if isinstance(value, Variable) else Value
            self.values[value] = made(Kind.WORD, WORD_SIZE, value.secret, value.name)
        return self.values[value]

    def block(self, body: list[Node]) -> list[Node]:
        result: list[Node] = []
        for node in body:
            if isinstance(node, Op):
                result += self._op(node)
            else:
                test = node.test and self._test(node.test)
                result.append(replace(node, test=test, body=self.block(node.body)))
        return result

    def _test(self, test: Test) -> Test:
        right = self.value(test.right) if isinstance(test.right, Value) else _number(test.right)
        return Test(self.value(test.left), test.relation, right)

    def _operand(self, operand: Operand) -> Operand:
        if isinstance(operand, int):
            return _number(operand)
        if isinstance(operand, Constant):
            return int.from_bytes(operand.data, "little")
        if isinstance(operand, Value):
            return self.value(operand)
        base, index = (v and self.value(v) for v in (operand.base, operand.index))
        return replace(operand, base=base, index=index)

    def _op(self, wide: Op) -> Iterator[Op]:
        if wide.size not in (WORD_SIZE, 8):
            raise KernelError(f"a vector of {wide.size} bytes does not fit in a word")
        args = tuple(map(self._operand, wide.args))
        op = Op(
            wide.name, wide.result and self.value(wide.result), args, WORD_SIZE, _BITS, wide.text
        )
        match op.name, args:
            case "broadcast", (Memory() as place,) if place.size <= WORD_SIZE:
                yield from _broadcast(op, place)
            case name, _ if wide.lane < _BITS and name not in _ANY_LANE:
                raise KernelError(f"there is no {name} in lanes of {wide.lane} bits")
            case "load", (Memory(size=8) as place,):
                yield op.with_args(replace(place, size=WORD_SIZE))
            case "store", (Memory(size=8) as place, word):
                sign, upper = _step("sar", word, _BITS - 1)
                yield sign
                yield op.with_args(replace(place, size=WORD_SIZE), word)
                yield op.with_args(
                    replace(place, offset=place.offset + WORD_SIZE, size=WORD_SIZE), upper
                )
            case "nth_generator", (array, int(n)):
                yield replace(op, name="add", args=(array, n * _GENERATOR_SIZE))
            case "shr", (word, 63) if not is_secret(word):
                yield op.with_args(word, _BITS - 1)
            case "shl" | "shr" | "sar", (_, int(count)) if count >= _BITS:
                raise KernelError(f"a word of {_BITS} bits is shifted by {count}")
            case _:
                yield op


def _broadcast(op: Op, place: Memory) -> Iterator[Op]:
    last, word = _step("load", place)
    for size in (1, 2):
        if size >= place.size:
            shift, shifted = _step("shl", word, 8 * size)
            yield from (last, shift)
            last, word = _step("xor", word, shifted)
    yield replace(last, result=op.result)
