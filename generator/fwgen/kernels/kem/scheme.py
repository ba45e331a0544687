"""What a KEM must supply to get the public functions of one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from fwgen.ir.builder import Builder, Out
from fwgen.ir.expr import Expr
from fwgen.ir.span import Span
from fwgen.kernels.symmetric.hashes import Hashes


@dataclass(frozen=True)
class Sizes:
    """In bytes. Encapsulation's seed is the start of what its requests to a generator give."""

    public_key: int
    secret_key: int
    ciphertext: int
    shared_secret: int
    keypair_seed: int
    encaps_seed: int
    encaps_requests: tuple[int, ...]
    prepared_public_key: int
    prepared_secret_key: int


@dataclass(frozen=True)
class ShortForm:
    """A smaller secret key that other libraries store. `expand` gives 1 for a fault, or else 0."""

    size: int
    content: str
    sound: str  # when there is no fault
    shorten: Callable[[Builder, Span, Span], None]
    expand: Callable[[Builder, Span, Span], Expr]


class Kem(ABC):
    hash_functions: ClassVar[tuple[str, ...]]
    hashes: Hashes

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

    @property
    @abstractmethod
    def sound_secret_key(self) -> str:
        """When `secret_key_fault` finds none."""

    @property
    def short_form(self) -> ShortForm | None:
        return None

    @abstractmethod
    def public_key_fault(self, k: Builder, pk: Span) -> Expr:
        """1 if an unused bit is set, and otherwise 0."""

    @abstractmethod
    def secret_key_fault(self, k: Builder, sk: Span) -> Expr:
        """1 or 0."""

    @abstractmethod
    def keypair(self, k: Builder, pk: Span, sk: Span, seed: Span) -> None: ...

    @abstractmethod
    def prepare_public_key(self, k: Builder, key: Span, pk: Span) -> None: ...

    @abstractmethod
    def encapsulate(self, k: Builder, ct: Span, ss: Span, key: Span, seed: Span) -> None: ...

    @abstractmethod
    def prepare_secret_key(self, k: Builder, key: Span, sk: Span) -> None: ...

    @abstractmethod
    def decapsulate(self, k: Builder, ss: Span, ct: Span, key: Span) -> None: ...

    def encaps(self, k: Builder, ct: Span, ss: Span, pk: Span, seed: Span) -> None:
        key = k.scratch("key", self.sizes.prepared_public_key)
        self.prepare_public_key(k, key, pk)
        self.encaps_with(ct, ss, key, seed)

    def encaps_prepared(self, _k: Builder, ct: Span, ss: Span, key: Span, seed: Span) -> None:
        self.encaps_with(ct, ss, key, seed)

    def encaps_with(self, ct: Span, ss: Span, key: Span, seed: Span, variant: str = "") -> None:
        key.builder.subroutine(
            f"encapsulate{variant}",
            "From seed, make a shared secret ss, and its ciphertext ct for a prepared key.",
            self.encapsulate,
            ct=Out(ct, shared=True),
            ss=Out(ss, shared=True),
            key=key,
            seed=seed,
        )

    def decaps(self, k: Builder, ss: Span, ct: Span, sk: Span) -> None:
        key = k.scratch("key", self.sizes.prepared_secret_key)
        self.prepare_secret_key(k, key, sk)
        self.decaps_with(ss, ct, key)

    def decaps_prepared(self, _k: Builder, ss: Span, ct: Span, key: Span) -> None:
        self.decaps_with(ss, ct, key)

    def decaps_with(self, ss: Span, ct: Span, key: Span, variant: str = "") -> None:
        key.builder.subroutine(
            f"decapsulate{variant}",
            "Decode ct with a prepared key, and set ss to the shared secret.",
            self.decapsulate,
            ss=Out(ss, shared=True),
            ct=ct,
            key=key,
        )
