"""A validated parameter set: the only thing that later stages know of the user's input."""

from collections.abc import Mapping
from dataclasses import dataclass, field

HOST_TARGETS = ("portable", "avx2", "avx2-vpclmul", "avx512")
LEAF_METHODS = ("karatsuba", "horizontal", "vertical")
TOOM_WAYS = (0, 3)


@dataclass(frozen=True)
class RingChoices:
    """The multiplier's settings for one target. None leaves a choice to the planner."""

    karatsuba_depth: int | None = None
    toom: int | None = None
    leaf: str | None = None
    padding: int | None = None


@dataclass(frozen=True)
class Scheme:
    """Everything that decides a bundle's bytes."""

    name: str
    prefix: str
    r: int
    d: int | None = None
    t: int | None = None
    spdx: str | None = None
    unroll: str = "auto"
    targets: tuple[str, ...] = HOST_TARGETS
    ring: Mapping[str, RingChoices] = field(default_factory=dict)  # by target
    command: str = "fwgen"  # repeats this generation; holds no path
    # Where a key was given ("my.toml:7"). Ring keys are "ring.<target>.<key>".
    origins: Mapping[str, str] = field(default_factory=dict, compare=False)
