"""The programs that verification needs, and what to say when one is missing."""

import os
import re
import shutil
import sys
from dataclasses import dataclass

from fwgen.errors import InputError, Problem
from fwgen.lab.tools import host_compiler, output_of

_OLDEST_CMAKE = (3, 20)
_PACKAGES = {  # Debian's, and Fedora's
    "a C compiler": ("build-essential", "gcc"),
    "a C++ compiler": ("build-essential", "gcc-c++"),
    "CMake": ("cmake", "cmake"),
    "Make or Ninja": ("ninja-build", "ninja-build"),
    "GoogleTest": ("libgtest-dev", "gtest-devel"),
    "OpenSSL": ("libssl-dev", "openssl-devel"),
    "SIMDe": ("libsimde-dev", "simde-devel"),
}


def how_to_get(what: str) -> str:
    debian, fedora = _PACKAGES[what]
    return f"On Debian, run: sudo apt-get install {debian}. On Fedora: sudo dnf install {fedora}."


@dataclass(frozen=True)
class Toolchain:
    """Each compiler is a command that starts with an absolute path."""

    c: tuple[str, ...]
    cxx: tuple[str, ...]
    cmake: str
    generator: str

    def identity(self) -> str:
        """Changes when the harness must be compiled again."""
        version = output_of(*self.cxx, "--version", remedy=how_to_get("a C++ compiler"))
        flags = (os.environ.get(name) for name in ("CXXFLAGS", "LDFLAGS", "CMAKE_PREFIX_PATH"))
        return repr((self.cxx, version, os.uname().machine, *flags))


def find_toolchain() -> Toolchain:
    """Reports all that is missing at once."""
    if sys.platform != "linux":
        remedy = "Run it on Linux; a container or WSL will do. The generated code needs neither."
        raise InputError(Problem("verify", "its tests run on Linux only", remedy))
    problems = []

    def found(what: str, command: list[str], hint: str = "") -> tuple[str, ...]:
        if not (path := shutil.which(command[0])):
            fact = f"not found; verify needs {what}"
            problems.append(Problem(command[0], fact, how_to_get(what) + hint))
        return (os.path.abspath(path or ""), *command[1:])  # noqa: PTH100 (a link's name counts)

    c = found("a C compiler", host_compiler(), " CC names another.")
    cxx = found("a C++ compiler", host_compiler("CXX", "c++"), " CXX names another.")
    (cmake,) = found("CMake", ["cmake"], " Or: pip install cmake")
    has_ninja = shutil.which("ninja") is not None
    found("Make or Ninja", ["ninja" if has_ninja else "make"])
    if problems:
        raise InputError(*problems)
    _require_recent(cmake)
    return Toolchain(c, cxx, cmake, "Ninja" if has_ninja else "Unix Makefiles")


def _require_recent(cmake: str) -> None:
    remedy = "For a recent one, run: pip install cmake"
    version = re.search(r"(\d+)\.(\d+)", output_of(cmake, "--version", remedy=remedy))
    if version and (int(version[1]), int(version[2])) < _OLDEST_CMAKE:
        oldest = ".".join(map(str, _OLDEST_CMAKE))
        raise InputError(Problem(cmake, f"it is {version[0]}; verify needs {oldest}", remedy))
