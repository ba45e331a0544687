"""A public function as C spells it."""

from dataclasses import dataclass

from fwgen.comments import labelled_comment
from fwgen.library import Argument, Function

_RESULTS = {None: "void", "uint32": "uint32_t", "size": "size_t", "status": "int"}
_NUMBERS = {"uint32": "uint32_t ", "size": "size_t ", "rng": "const fw_rng *"}
_ELEMENTS = {"bytes": "uint8_t", "int8s": "int8_t", "uint16s": "uint16_t", "uint32s": "uint32_t"}


@dataclass(frozen=True)
class CFunction:
    function: Function
    prefix: str

    @property
    def name(self) -> str:
        return f"{self.prefix}_{self.function.name}"

    @property
    def result_type(self) -> str:
        return _RESULTS[self.function.result]

    @property
    def signature(self) -> str:
        parameters = ", ".join(_declaration(a, self.prefix) for a in self.function.arguments)
        return f"{self.result_type} {self.name}({parameters})"

    @property
    def comment(self) -> str:
        return "\n".join(labelled_comment(self.function.summary, self.function.contract))

    @property
    def inner_parameters(self) -> str:
        """Those of the function that does the work, which gets a secret number by its address."""
        return ", ".join(_inner_declaration(a, self.prefix) for a in self.function.arguments)

    @property
    def inner_arguments(self) -> str:
        return ", ".join("&" * _is_secret_number(a) + a.name for a in self.function.arguments)

    @property
    def kernel_arguments(self) -> str:
        return ", ".join(_passed(a) for a in self.function.arguments if a.type != "workspace")

    @property
    def secret_numbers(self) -> list[str]:
        return [a.name for a in self.function.arguments if _is_secret_number(a)]

    @property
    def arrays(self) -> list[Argument]:
        return [a for a in self.function.arguments if a.type in _ELEMENTS]

    @property
    def copied_size(self) -> str:
        """C for the bytes of input that a big-endian host copies."""
        return " + ".join(size_in_c(a) for a in self.arrays if a.width > 1 and not a.written)

    @property
    def outputs(self) -> list[Argument]:
        """What an error clears. A state that the function also reads stays as it was."""
        states = [a for a in self.function.arguments if a.struct and a.written and not a.updated]
        return [array for array in self.arrays if array.written] + states

    @property
    def missing_argument(self) -> str:
        """C that is true if a generator or the workspace is absent."""
        tests = []
        for a in filter(lambda argument: argument.is_generator, self.function.arguments):
            each = (
                [f"{a.name}[{i}]." for i in range(a.shares)]
                if a.type == "rngs"
                else [f"{a.name}->"]
            )
            tests += [f"{a.name} == NULL", *(f"{one}fill == NULL" for one in each)]
        return " || ".join(tests + ["workspace == NULL"] * self.function.lent)


def _declaration(argument: Argument, prefix: str) -> str:
    if argument.type in _NUMBERS:
        return _NUMBERS[argument.type] + argument.name
    if argument.type == "workspace":
        return f"void *{argument.name}"
    if argument.type == "rngs":
        return f"const fw_rng {argument.name}[]"
    if argument.type == "polys":
        return f"{prefix}_poly {argument.name}[2]"
    pointee = _ELEMENTS.get(argument.type) or f"{prefix}_{argument.struct or argument.type}"
    return f"{'' if argument.written else 'const '}{pointee} *{argument.name}"


def _inner_declaration(argument: Argument, prefix: str) -> str:
    if _is_secret_number(argument):
        return f"const volatile uint32_t *{argument.name}"
    return "void *lent" if argument.type == "workspace" else _declaration(argument, prefix)


def size_in_c(argument: Argument) -> str:
    length = argument.length
    if argument.length_in_bits:
        return f"({length} >> 3) + (({length} & 7) != 0)"
    return f"{max(argument.size, 1)} * {length}" if length else str(argument.size)


def _is_secret_number(argument: Argument) -> bool:
    return argument.type == "uint32" and argument.secret


def _passed(argument: Argument) -> str:
    if _is_secret_number(argument):
        return f"*{argument.name}"
    if argument.type in ("poly", "state"):
        return f"{argument.name}->bytes"
    if argument.width > 1 and not argument.written:
        return f"{argument.name}_bytes"
    return (
        "(uint8_t *)" * (argument.type in ("polys", "int8s") or argument.width > 1) + argument.name
    )
