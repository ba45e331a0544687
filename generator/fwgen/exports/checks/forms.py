"""The calls in test/kem.c: each form that a library has of the KEM's functions."""

from dataclasses import dataclass

from fwgen.library import Argument, Function, Library

_NIST = {
    "keypair": "CALL(crypto_kem_keypair, (got.pk, got.sk))",
    "encaps": "CALL(crypto_kem_enc, (got.ct, got.ss, x->pk))",
    "decaps": "CALL(crypto_kem_dec, (got.ss, x->ct, x->sk))",
}
_CHECKS = "check_public_key", "check_secret_key"
_CONVERSIONS = "secret_key_to_short", "secret_key_from_short"


@dataclass(frozen=True)
class Forms:
    calls: dict[str, list[list[str]]]  # by step. A form's first call may prepare a key
    others: dict[str, list[str]]  # by kernel
    nist: dict[str, str]
    needs: list[str]  # the variables that they share
    checked: set[str]


def forms_of(library: Library) -> Forms:
    functions = {function.name: function for function in library.functions}
    forms: dict[str, list[list[Function]]] = {step: [] for step in _NIST}
    for function in library.functions:
        # A prepared key comes from the form of the same kind: with a workspace, or without.
        structs = (argument.struct for argument in function.arguments if argument.struct)
        starters = [each.replace("prepared", "prepare") + "_ws" * function.lent for each in structs]
        if _step(function) in forms and all(name in functions for name in starters):
            forms[_step(function)].append([*map(functions.__getitem__, starters), function])
    wanted = _CHECKS + _CONVERSIONS * all(name in functions for name in _CONVERSIONS)
    others = {
        kernel: [function for function in library.functions if function.kernel == kernel]
        for kernel in wanted
        if kernel in functions
    }
    groups = (*others.values(), *(form for step in forms.values() for form in step))
    used = [function for group in groups for function in group]
    return Forms(
        {step: [list(map(_call, form)) for form in own] for step, own in forms.items()},
        {kernel: list(map(_call, own)) for kernel, own in others.items()},
        _NIST,
        sorted({each.struct or each.name for function in used for each in function.arguments}),
        {function.name for function in used},
    )


def _step(function: Function) -> str:
    return function.name.partition("_")[0]


def _call(function: Function) -> str:
    passed = (_passed(argument, _step(function)) for argument in function.arguments)
    return f"CALL({function.name}, ({', '.join(passed)}))"


def _passed(argument: Argument, step: str) -> str:
    if argument.struct or argument.is_generator:
        return f"&{argument.struct or argument.name}"
    if argument.name in ("workspace", "short_key"):
        return argument.name
    if argument.name == "seed":
        return f"x->{step}_random"
    return f"{'got.' if argument.written else 'x->'}{argument.name}"
