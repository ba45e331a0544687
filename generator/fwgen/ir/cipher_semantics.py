"""What the operations that exist for one cipher or hash compute. `semantics` has the rest."""

from collections.abc import Callable

CIPHER_DEFINITIONS: dict[str, Callable[..., int]] = {}
