"""What a KEM must supply to get the public functions of one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from fwgen.ir.builder import Builder
from fwgen.ir.span import Span


@dataclass(frozen=True)
class Sizes:
    """In bytes. Encapsulation asks for `encaps_request` bytes, and uses the first of them."""

    public_key: int
    secret_key: int
    ciphertext: int
    shared_secret: int
    keypair_seed: int
    encaps_seed: int
    encaps_request: int
    prepared_secret_key: int


class Kem(ABC):
    @property
    @abstractmethod
    def sizes(self) -> Sizes: ...

    @property
    @abstractmethod
    def revision(self) -> str: ...

    @property
    @abstractmethod
    def notice(self) -> tuple[str, ...]:
        """What the header tells a user before the functions."""

    @abstractmethod
    def keypair(self, k: Builder, pk: Span, sk: Span, seed: Span) -> None: ...

    @abstractmethod
    def encaps(self, k: Builder, ct: Span, ss: Span, pk: Span, seed: Span) -> None: ...

    @abstractmethod
    def decaps(self, k: Builder, ss: Span, ct: Span, sk: Span) -> None: ...

    @abstractmethod
    def prepare_secret_key(self, k: Builder, key: Span, sk: Span) -> None: ...

    @abstractmethod
    def decaps_prepared(self, k: Builder, ss: Span, ct: Span, key: Span) -> None: ...
