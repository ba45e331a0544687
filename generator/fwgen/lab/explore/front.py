"""The best trade-offs among candidates."""

from collections.abc import Sequence

Costs = tuple[float, ...]  # less is better in each


def unbeaten(candidates: Sequence[Costs]) -> list[bool]:
    """A candidate is beaten by one that is worse in nothing and better in something."""
    front: set[Costs] = set()
    for costs in sorted(set(candidates)):  # whatever beats one comes before it
        if not any(all(a <= b for a, b in zip(best, costs, strict=True)) for best in front):
            front.add(costs)
    return [costs in front for costs in candidates]
