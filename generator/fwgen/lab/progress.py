"""How slow work says what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


def quiet(_message: str) -> None:
    pass
