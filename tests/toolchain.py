"""Finds the tools that tests need. CI sets FWGEN_REQUIRE_TOOLS=1, so that none can go missing."""

import os
import shutil
from typing import NoReturn

import pytest


def missing(what, package) -> NoReturn:
    message = f"{what} is missing; install Debian's {package}"
    if os.environ.get("FWGEN_REQUIRE_TOOLS") == "1":
        pytest.fail(message, pytrace=False)
    pytest.skip(f"not run: {message}")


def require(program, package=None):
    """The path of a program. Its Debian package has the same name, unless one is given."""
    return shutil.which(program) or missing(program, package or program)
