"""A module as C: portable, or with intrinsics."""

from collections.abc import Iterator

from fwgen.backends import Unit
from fwgen.backends.c_expressions import Dialect
from fwgen.backends.c_function import CONTEXT, FunctionPrinter
from fwgen.backends.c_lines import wrapped_code
from fwgen.comments import block_comment
from fwgen.ir.layout import lay_out_frames
from fwgen.ir.program import Function, Module, Parameter
from fwgen.ir.values import UNBOUNDED, Space
from fwgen.targets import Target


def entry_signature(entry: Function, name: str, target: Target) -> str:
    """An entry point takes the workspace and the tables on every target, needed or not."""
    word = f"uint{8 * target.word_size}_t"
    names = [parameter.name for parameter in entry.parameters]
    return _signature(entry, name, names, list(CONTEXT), word)


def _signature(
    function: Function, name: str, names: list[str], spaces: list[Space], word: str = "uint64_t"
) -> str:
    declared = [_type_of(p, word) + own for p, own in zip(function.parameters, names, strict=True)]
    declared += ("".join(CONTEXT[space]) for space in spaces)
    return f"{word if function.returns else 'void'} {name}({', '.join(declared) or 'void'})"


def _type_of(parameter: Parameter, word: str) -> str:
    if parameter.buffer:
        return f"{'' if parameter.buffer.writable else 'const '}uint8_t *"
    return "const fw_rng *" if parameter.generator else f"{word} "


def print_c(module: Module, unit: Unit, dialect: Dialect) -> str:
    """`module` is the unit's, with its buffers in their places."""
    frames = lay_out_frames(module)
    printers: dict[str, FunctionPrinter] = {}
    for name, function in module.functions.items():
        printers[name] = FunctionPrinter(function, printers, unit, dialect, frames.start[name])
    called = {callee for function in module.functions.values() for callee in function.callees()}
    symbols = {
        name: f"{unit.symbols if function.exported else unit.stem}_{name}"
        for name, function in module.functions.items()
    }
    routines = {name: symbol for name, symbol in symbols.items() if name in called}
    if not all(function.exported for function in module.functions.values()):
        attributes = filter(None, [f"{unit.prefix.upper()}_NOINLINE", dialect.attribute])
        routines = {"FW_SUBROUTINE": f"static {' '.join(attributes)}"} | routines
    definitions = {
        "The runtime's names, without the prefix.": _spaced(dict(sorted(dialect.aliases.items()))),
        "Operations on vectors.": dict(sorted(dialect.macros.items())),
        "The functions that are called here, by names that no other file has.": _spaced(routines),
    }
    short = [name for group in definitions.values() for name in group]
    lines = []
    for title, group in definitions.items():
        if group:
            defined = (f"#define {name}{rest}" for name, rest in group.items())
            lines += [*block_comment([title]), *defined, ""]
    for name, printer in printers.items():
        lines += _definition(printer, symbols[name], module, set(short))
    if short:
        lines += block_comment(["So that any files can be compiled as one."])
    return "\n".join([*lines, *(f"#undef {name}" for name in short), ""])


def _spaced(aliases: dict[str, str]) -> dict[str, str]:
    return {name: f" {meaning}" for name, meaning in aliases.items()}


def _definition(
    printer: FunctionPrinter, symbol: str, module: Module, taken: set[str]
) -> Iterator[str]:
    function = printer.function
    body = printer.body(module, taken)
    names = [printer.names[parameter.value] for parameter in function.parameters]
    yield from block_comment([function.contract, *_accesses(function, names)])
    if not function.exported:
        head = "FW_SUBROUTINE " + _signature(function, function.name, names, printer.spaces)
    else:
        head = _signature(function, symbol, names, printer.spaces)
        if printer.dialect.attribute:
            yield printer.dialect.attribute
    yield from wrapped_code(f"{head} {{", "")
    yield from body
    yield "}\n"


def _accesses(function: Function, names: list[str]) -> list[str]:
    """Each buffer with its size, and what is public. The header has the rest, for an entry."""
    clauses: dict[str, list[str]] = {"Writes": [], "Reads": [], "Public:": []}
    for parameter, name in zip(function.parameters, names, strict=True):
        if buffer := parameter.buffer:
            size = f"[{buffer.size}]" if buffer.size < UNBOUNDED // 2 else "[]"
            clauses["Writes" if buffer.writable else "Reads"].append(name + size)
        if not ((buffer or parameter.value).secret or parameter.generator):
            clauses["Public:"].append(name)
    text = " ".join(f"{label} {', '.join(each)}." for label, each in clauses.items() if each)
    return [text] if text else []
