"""A validated decoder, as the user described it. The planner settles what is left open."""

from dataclasses import asdict, dataclass
from decimal import Decimal

ALGORITHMS = ("bgf", "bitflip")
RULES = ("affine", "fixed", "max", "max-delta")
DEFAULT_RULE = {"bgf": "affine", "bitflip": "max-delta"}


@dataclass(frozen=True)
class Decoder:
    """The keys of [decoder]. None is a key that does not apply, or that is left to the planner."""

    algorithm: str
    threshold: str
    iterations: int | None = None
    threshold_base: Decimal | None = None
    threshold_slope: Decimal | None = None
    threshold_floor: int | None = None
    threshold_value: tuple[int, ...] | None = None
    delta: int | None = None
    gray_gap: int | None = None
    masked_threshold: int | None = None
    reduced_weight: int = 0
    vartime: bool = False
    fake_indices: int = 0
    grouping: int | None = None

    @property
    def answers(self) -> dict[str, object]:
        """The keys that decide what decoding returns."""
        silent = ("vartime", "fake_indices", "grouping")
        return {key: value for key, value in asdict(self).items() if key not in silent}
