"""liboqs: built with its fastest paths, and its BIKE loaded as if it were a bundle."""

import ctypes
import os
import platform
from functools import cache
from pathlib import Path

import click

from bench.builds import ROOT, compiler_identity, kept, output_with
from bench.programs import program
from fwgen.lab.calls import Call
from fwgen.lab.library import LoadedBundle, Manifest
from fwgen.lab.tools import output_of

AVX2, AVX512 = "AVX2+PCLMUL", "AVX-512+VPCLMULQDQ"

_LEVELS = {12323: ("l1", 71, 134), 24659: ("l3", 103, 199), 40973: ("l5", 137, 264)}  # with d and t
_PADDED_BYTES = 8192  # of an element, at any level
_VPCLMUL_SYMBOL = "OQS_KEM_bike_l1_gf2x_mul_base_vpclmul"
# The crate's bindgen takes the newest libclang that it finds, and cannot use version 22.
_LIBCLANG = Path("/usr/lib/llvm-14/lib")
_REMEDY = "Building liboqs needs x86-64, cargo, and Debian's cmake and libclang-14-dev."


def runs_here() -> bool:
    """Its BIKE has tuned code only for x86, and its paths are watched by Linux's breakpoints."""
    return (platform.system(), platform.machine()) == ("Linux", "x86_64")


def require() -> None:
    if not runs_here():
        raise click.UsageError("This race with liboqs needs x86-64 Linux. Use `fwgen bench`.")


@cache
def link_flags() -> tuple[Path, str]:
    require()
    names = "Cargo.toml", "Cargo.lock", "toolchain.cmake"
    crate, _, toolchain = recipe = [ROOT / "bench" / "liboqs" / name for name in names]

    def make(draft: Path) -> None:
        work = draft.with_name("cargo")
        settings = [f"CARGO_TARGET_DIR={work}", f"CMAKE_TOOLCHAIN_FILE={toolchain}"]
        if _LIBCLANG.is_dir() and "LIBCLANG_PATH" not in os.environ:
            settings.append(f"LIBCLANG_PATH={_LIBCLANG}")
        cargo = "cargo", "build", "--release", "--locked", "--manifest-path", crate
        output_with("cargo", *settings, *cargo, remedy=_REMEDY)
        next(work.glob("release/build/oqs-sys-*/out/lib*/liboqs.a")).rename(draft / "liboqs.a")

    archive = kept("liboqs", [compiler_identity(), *recipe], make) / "liboqs.a"
    if _VPCLMUL_SYMBOL not in output_of("nm", "--defined-only", archive, remedy=_REMEDY).split():
        raise click.ClickException(f"{archive} lacks {_VPCLMUL_SYMBOL}, so it is no fair peer")
    return archive, "-Wl,--wrap=OQS_CPU_has_extension"


def library_like(ours: Manifest) -> LoadedBundle | None:
    """With those functions of the bundle that liboqs has for the same parameters."""
    parameters = ours["parameters"]
    if parameters.get("r") not in _LEVELS or not runs_here():
        return None
    level, d, t = _LEVELS[parameters["r"]]
    names = ["poly_mul", "poly_inv"]
    if [parameters.get(key) for key in ("kem", "d", "t")] == ["bike", d, t]:
        names += "keypair", "encaps", "decaps"
    prefix, functions = f"peer_{level}", []
    for function in ours["functions"]:
        if (name := function["name"].removeprefix(f"{ours['prefix']}_")) in names:
            arguments = [
                each | {"size": _PADDED_BYTES} if each["type"] == "poly" else each
                for each in function["arguments"]
            ]
            functions.append(function | {"name": f"{prefix}_{name}", "arguments": arguments})
    shared = "-shared", "-fPIC", "-Wl,--exclude-libs,ALL", "-Wl,-Bsymbolic"
    file = program("peer_bike", ["peer", "trace"], *shared, *link_flags())
    own = {"prefix": prefix, "targets": [AVX2, AVX512], "functions": functions}
    return LoadedBundle(file, {**ours, **own})


def path_against(target: str) -> str:
    """Of the same age. Nothing is compared with liboqs's portable code."""
    return AVX512 if target.startswith("avx512") else AVX2


def confirmed(call: Call, path: str) -> str:
    """Select the path, see by breakpoints that the call takes it, and describe it."""
    library = call.function.library
    library.use_target(path)
    watch = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)
    words = (ctypes.c_size_t * 4)(*call.words)
    seen = watch(library.address("path_seen"))(library.address(call.function.name), words).decode()
    if seen != path:
        raise click.ClickException(f"liboqs was to take its {path} path, but this was seen: {seen}")
    version = ctypes.CFUNCTYPE(ctypes.c_char_p)(library.address("version"))().decode()
    return f"liboqs {version}, {path}"
