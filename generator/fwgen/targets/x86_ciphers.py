"""The instructions for the operations of `ir.cipher_semantics`."""

from fwgen.targets.instruction import Instruction

CIPHER_INSTRUCTIONS: dict[str, list[Instruction]] = {}
