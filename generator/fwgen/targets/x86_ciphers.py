"""The instructions for the operations of `ir.cipher_semantics`."""

from fwgen.targets.instruction import Instruction


def _aes(name: str) -> list[Instruction]:
    return [
        Instruction(f"v{name}", f"{name}_si128", "aes", (16,)),
        Instruction(f"v{name}", f"{name}_epi128", "vaes", (32, 64)),
    ]


CIPHER_INSTRUCTIONS = {"aes_round": _aes("aesenc"), "aes_last_round": _aes("aesenclast")}
