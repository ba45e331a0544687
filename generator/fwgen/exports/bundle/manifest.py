"""What a bundle's manifest says that it is, and that it promises."""

from dataclasses import asdict

from fwgen.exports.c.functions import CFunction
from fwgen.library import Function, Library


def description(library: Library) -> dict[str, object]:
    return {
        "command": library.command,
        "name": library.name,
        "prefix": library.prefix,
        "spdx": library.spdx,
        "parameters": library.parameters,
        "targets": [target.name for target in library.targets],
        "forms": library.forms,
        "masking_order": library.masking_order,
        **library.decisions,
        "functions": [_described(function, library.prefix) for function in library.functions],
    }


def _described(function: Function, prefix: str) -> dict[str, object]:
    in_c = CFunction(function, prefix)
    return {
        "name": in_c.name,
        "kernel": function.kernel,
        "signature": in_c.signature,
        "summary": function.summary,
        "arguments": [asdict(argument) for argument in function.arguments],
        "returns": function.returns,
        "result": function.result,
        "contract": {label.lower(): text for label, text in function.contract.items()},
        "declassified": function.declassified,
        "scratch_bytes": function.stack.scratch,
        "stack_bytes": function.stack.total,
        "stack_bytes_in_c": function.stack_in_c,
        **{
            symbol: {"scratch_bytes": stack.scratch, "stack_bytes": stack.total}
            for symbol, stack in function.stack_alone.items()
        },
    }
