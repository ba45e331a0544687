"""Integer rounding, which every stage needs."""


def ceil_div(value: int, unit: int) -> int:
    return -(-value // unit)


def round_up(value: int, unit: int) -> int:
    return ceil_div(value, unit) * unit


def index_bits(length: int) -> int:
    """The bits that an index below `length` takes, and at least one."""
    return max(1, (length - 1).bit_length())
