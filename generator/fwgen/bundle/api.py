"""The public C functions and their contracts, from the kernels that were checked."""

from dataclasses import dataclass

from fwgen.backends.comments import labelled_comment
from fwgen.bundle.compile import CompiledFamily
from fwgen.ir.secrecy import declassifications
from fwgen.kernels.registry import Argument, Kernel


@dataclass(frozen=True)
class PublicFunction:
    """`arguments` is the C that passes its parameters on to a kernel."""

    name: str
    kernel: str
    signature: str
    arguments: str
    returns: bool
    workspace: int
    source: Kernel
    declassified: list[str]

    @property
    def contract(self) -> dict[str, str]:
        kernel = self.source
        secret, public = (
            ", ".join(argument.name for argument in kernel.arguments if argument.secret == wanted)
            for wanted in (True, False)
        )
        secret += ", the result" * self.returns
        workspace = f"{self.workspace} bytes of scratch, wiped on return; in the C forms, 8 KiB more."
        clauses = {
            "Requires": kernel.requires,
            "Ensures": kernel.ensures,
            "Secret": f"{secret}. No branch or address depends on them.",
            "Public": public and f"{public}. The time depends on it.",
            "Reveals": " ".join(self.declassified),
            "Stack": workspace if self.workspace else "only the call frames.",
        }
        return {label: text for label, text in clauses.items() if text}

    @property
    def comment(self) -> str:
        return "\n".join(labelled_comment(self.source.summary, self.contract))


def public_functions(family: CompiledFamily, prefix: str) -> list[PublicFunction]:
    return [_public_function(family, kernel, prefix) for kernel in family.kernels]


def _public_function(family: CompiledFamily, kernel: Kernel, prefix: str) -> PublicFunction:
    name = f"{prefix}_{kernel.name}"
    returns = family.modules[0].ir.functions[kernel.name].returns
    parameters = ", ".join(_declaration(argument, prefix) for argument in kernel.arguments)
    reasons = (r for module in family.modules for r in declassifications(module.ir, kernel.name))
    return PublicFunction(
        name=name,
        kernel=kernel.name,
        signature=f"{'uint32_t' if returns else 'void'} {name}({parameters})",
        arguments=", ".join(a.name + "->bytes" * (a.type == "poly") for a in kernel.arguments),
        returns=returns,
        workspace=max(module.workspace[kernel.name] for module in family.modules),
        source=kernel,
        declassified=list(dict.fromkeys(reasons)),
    )


def _declaration(argument: Argument, prefix: str) -> str:
    if argument.type == "uint32":
        return f"uint32_t {argument.name}"
    pointee = f"{prefix}_poly" if argument.type == "poly" else "uint8_t"
    return f"{'' if argument.written else 'const '}{pointee} *{argument.name}"
