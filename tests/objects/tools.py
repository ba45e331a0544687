"""Runs the outside programs that these checks use, and knows their Debian packages."""

import subprocess
from functools import cache

from toolchain import missing, require

MINGW = "x86_64-w64-mingw32-gcc"
SYSTEM_PYTHON = "/usr/bin/python3"

_PACKAGES = {
    **dict.fromkeys(("as", "ld", "nm", "objdump", "readelf"), "binutils"),
    **dict.fromkeys(("llvm-nm-14", "llvm-objdump-14", "llvm-readobj-14"), "llvm-14"),
    **dict.fromkeys(("ld.lld-14", "ld64.lld-14", "lld-link-14"), "lld-14"),
    **{f"qemu-{cpu}": "qemu-user" for cpu in ("aarch64", "arm", "i386", "s390x", "x86_64")},
    "aarch64-linux-gnu-gcc": "gcc-aarch64-linux-gnu",
    **{
        f"{triple}-{program}": f"gcc-{triple}"
        for triple in ("arm-linux-gnueabihf", "i686-linux-gnu", "s390x-linux-gnu")
        for program in ("gcc", "objdump")
    },
    **{f"arm-none-eabi-{name}": "gcc-arm-none-eabi" for name in ("gcc", "nm", "objdump")},
    "cargo": "cargo-web",
    "cc": "gcc",
    "ninja": "ninja-build",
    MINGW: "gcc-mingw-w64-x86-64-win32",
    SYSTEM_PYTHON: "python3-peachpy",
}


class ToolError(Exception):
    """A program failed. The message holds all that it printed."""


def find(program):
    return require(str(program), _PACKAGES.get(program))


def _finished(program, *arguments, stdin=b"", **options):
    command = [find(program), *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, timeout=600, check=False, **options
    )
    output, errors = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
    if done.returncode:
        raise ToolError(
            f"{' '.join(command)}\nexit {done.returncode}\n{errors[:6000]}\n{output[-2000:]}"
        )
    return output, errors


def run(program, *arguments, **options):
    """The standard output of a program that must succeed."""
    return _finished(program, *arguments, **options)[0]


def messages_of(program, *arguments):
    """Its standard error instead."""
    return _finished(program, *arguments)[1]


@cache
def require_peachpy():
    try:
        run(SYSTEM_PYTHON, "-I", "-c", "import peachpy.x86_64")
    except ToolError:
        missing("PeachPy", "python3-peachpy")


@cache
def require_sanitizers(compiler):
    """Clang's run-time libraries are a package of their own."""
    if compiler.startswith("clang"):
        library = run(compiler, "-print-file-name=libclang_rt.asan-x86_64.a")
        if not library.startswith("/"):
            version = compiler.removeprefix("clang-")
            missing(f"{compiler}'s sanitizer library", f"libclang-rt-{version}-dev")
