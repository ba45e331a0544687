"""What the benchmark commands share: building liboqs, bundles and programs under build/bench."""

import ctypes
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
MODULE_SOURCES = ROOT / "tests" / "native" / "module"
BUILD = ROOT / "build" / "bench"
FWGEN = ROOT / "scripts" / "fwgen"
CC = os.environ.get("CC", "cc")
CXX = os.environ.get("CXX", "c++")

X86_TARGETS = ("avx512", "avx2-vpclmul", "avx2")
TARGETS = (*X86_TARGETS, "portable")
VPCLMUL_SYMBOL = "OQS_KEM_bike_l1_gf2x_mul_base_vpclmul"
# The crate's bindgen takes the newest libclang that it finds, and cannot use version 22.
LIBCLANG = {"LIBCLANG_PATH": "/usr/lib/llvm-14/lib"} if Path("/usr/lib/llvm-14").is_dir() else {}


@dataclass(frozen=True)
class Bundle:
    label: str
    folder: Path

    @property
    def manifest(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "manifest.json").read_text()))

    def parameter(self, name: str) -> int:
        return int(self.manifest["parameters"][name])


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    """Run a set-up step, keeping standard output for the results."""
    subprocess.run(command, check=True, stdout=sys.stderr, env=env)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def product_path(stem: str, settings: str, sources: Iterable[Path]) -> Path:
    """Name a build product by all that it is made from, so that a stale one is never timed."""
    digest = sha256((settings + output_of(CC, "--version")).encode())
    for source in sorted(sources):
        digest.update(source.read_bytes())
    return BUILD / f"{stem}-{digest.hexdigest()[:16]}"


def build_liboqs() -> Path:
    crate = BENCH / "liboqs"
    recipe = [crate / "Cargo.toml", crate / "Cargo.lock", crate / "toolchain.cmake"]
    folder = product_path("liboqs", CC, recipe)
    pattern = "release/build/oqs-sys-*/out/lib*/liboqs.a"
    if not any(folder.glob(pattern)):
        settings = {"CARGO_TARGET_DIR": str(folder), "CMAKE_TOOLCHAIN_FILE": str(recipe[2])}
        command = ("cargo", "build", "--release", "--locked", "--manifest-path", recipe[0])
        run(*command, env={**LIBCLANG, **os.environ, **settings})
    archive = next(folder.glob(pattern))
    if VPCLMUL_SYMBOL not in output_of("nm", "--defined-only", archive).split():
        sys.exit(f"{archive} lacks {VPCLMUL_SYMBOL}: it would be no fair peer on AVX-512")
    return archive


def build_module(bundle: Bundle, cflags: str) -> Path:
    folders = (bundle.folder / "include", bundle.folder / "src", MODULE_SOURCES)
    sources = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    module = product_path("modules/module", f"{CC} {cflags}", sources).with_suffix(".so")
    if not module.exists():
        print(f"compiling {bundle.label}", file=sys.stderr)
        settings = {"BUNDLE": bundle.folder, "MODULE": module, "COMPILER": CC, "FLAGS": cflags}
        definitions = [f"-D{key}={value}" for key, value in settings.items()]
        run("cmake", *definitions, "-P", MODULE_SOURCES / "build_module.cmake")
    return module


def describe_cpu() -> str:
    first_core = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    pairs = (line.partition(":") for line in first_core.splitlines())
    facts = {key.strip(): value.strip() for key, _, value in pairs}
    return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"


def build_program(stem: str, sources: list[Path], *link: str | Path) -> Path:
    headers = [*BENCH.rglob("*.h"), *MODULE_SOURCES.glob("*.h"), *ROOT.glob("generator/**/*.h")]
    program = product_path(stem, f"{CXX} {link}", sources + headers)
    if not program.exists():
        flags = ("-std=c++17", "-O2", "-Wall", "-Wextra", "-I", MODULE_SOURCES)
        run(CXX, *flags, *sources, *link, "-pthread", "-ldl", "-o", program)
    return program


def build_comparer(stem: str, source: Path) -> Path:
    """A program that uses comparison.h."""
    shared = [BENCH / f"{name}.cc" for name in ("comparison", "peer", "timing", "trace")]
    return build_program(stem, [source, *shared], *liboqs_link_flags())


def liboqs_link_flags() -> tuple[str | Path, ...]:
    return build_liboqs(), "-Wl,--wrap=OQS_CPU_has_extension"


def parameter_file(name: str, settings: dict[str, object]) -> Path:
    """Write a file with these keys, which may be dotted."""
    file = BUILD / "bundles" / f"{name}.toml"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    return file


def generate_preset(scheme: str, *options: str, targets: Iterable[str] = ()) -> Bundle:
    """With `targets`, the others are not generated."""
    only = [f"--target={target}" for target in targets]
    folder = BUILD / "bundles" / "".join((scheme, *options, *only))
    run(FWGEN, "--scheme", scheme, *options, *only, "-o", folder)
    return Bundle(" ".join((scheme, *options)), folder)


def generate_from(name: str, settings: dict[str, object]) -> Bundle:
    file = parameter_file(name, settings)
    run(FWGEN, "--scheme", file, "-o", file.with_suffix(""))
    return Bundle(name, file.with_suffix(""))


def sampler(name: str, **keys: object) -> dict[str, object]:
    return {f"samplers.{name}.{key}": value for key, value in keys.items()}


def best_target() -> str:
    module = build_module(generate_from("probe", {"r": 3, "prefix": "probe"}), "-O2")
    target = ctypes.CDLL(str(module)).probe_target
    target.restype = ctypes.c_char_p
    return target().decode()


def print_machine() -> None:
    print(f"CPU:      {describe_cpu()}")
    print(f"Compiler: {output_of(CC, '--version').splitlines()[0]}")


def require_tools(*tools: str) -> None:
    for tool in (CC, CXX, "cmake", *tools):
        if shutil.which(tool) is None:
            print(f"{tool} is not installed; see {sys.argv[0]} --help", file=sys.stderr)
            sys.exit(2)
    BUILD.mkdir(parents=True, exist_ok=True)


def run_command(main: Callable[[], None]) -> None:
    try:
        main()
    except subprocess.CalledProcessError as error:
        print(f"failed: {shlex.join(map(str, error.cmd))}", file=sys.stderr)
        sys.exit(1)
