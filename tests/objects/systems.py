"""Runs programs for Windows under Wine, and for WebAssembly under Node.js."""

import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from toolchain import missing

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import answers
from fwgen.lab.audit.targets import lacking
from objects.driver import expected
from objects.tools import WINE, find, run

_WINE_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu/wine/x86_64-windows")
_WASI = """
const args = process.argv.slice(1);
const wasi = new (require("node:wasi").WASI)({version: "preview1", args, returnOnExit: true});
const module = new WebAssembly.Module(require("node:fs").readFileSync(args[0]));
const imports = {wasi_snapshot_preview1: wasi.wasiImport};
process.exit(wasi.start(new WebAssembly.Instance(module, imports)));
"""
_IMPORTS = {
    "advapi32": "SystemFunction036",
    "msvcrt": "__getmainargs exit memcpy memset printf",
    "ntdll": "__chkstk",
}
_BINARY_INPUT = """
#include <fcntl.h>
#include <io.h>
__attribute__((constructor)) static void set_mode(void) { _setmode(0, _O_BINARY); }
"""
_START = """
int __getmainargs(int *, char ***, char ***, int, int *), main(int, char **);
void exit(int);
void mainCRTStartup(void) {
    int count, mode = 0;
    char **arguments, **environment;
    __getmainargs(&count, &arguments, &environment, 0, &mode);
    exit(main(count, arguments));
}
"""


@contextmanager
def _wine_environment():
    """Wine would copy 700 MB into a new prefix. A console program needs only the libraries."""
    find(WINE)
    with TemporaryDirectory() as prefix:
        system = Path(prefix, "drive_c/windows/system32")
        system.mkdir(parents=True)
        for library in _WINE_LIBRARIES.glob("*.dll"):
            (system / library.name).symlink_to(library)
        settings = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "wineboot.exe,winedbg.exe=d"}
        environment = os.environ | settings | {"WINEPREFIX": prefix, "TMPDIR": prefix}
        try:
            yield environment
        finally:
            run(WINE.with_name("wineserver"), "--wait", env=environment)


def under_wine(program, *arguments):
    with _wine_environment() as environment:
        return run(WINE, program, *arguments, env=environment)


def binary_input(workshop):
    """A source to link into the driver, which reads bytes."""
    return workshop.source("binary_input.c", _BINARY_INPUT)


def assert_agrees_under_wine(workshop, bundle, driver, targets):
    with _wine_environment() as environment:
        for target in (target for target in targets if not lacking(target)):
            found = answers([WINE, driver], bundle, target, env=environment)
            assert found == expected(workshop, bundle)


def in_place_of_microsofts_sdk(workshop, build, folder):
    """Flags for the linker. They do not name advapi32: the bundle's object must."""
    for library, names in _IMPORTS.items():
        definition = folder / f"{library}.def"
        definition.write_text("\n".join([f"LIBRARY {library}.dll", "EXPORTS", *names.split()]))
        output = definition.with_suffix(".lib")
        run("llvm-dlltool-14", "-m", "i386:x86-64", "-d", definition, "-l", output)
    start = workshop.compile(None, workshop.source("start.c", _START), build)
    return start, "-fuse-ld=lld", "-nostdlib", f"-L{folder}", "-lmsvcrt", "-lntdll"


def for_wasi(compiler):
    if not Path("/usr/lib/wasm32-wasi/libc.a").exists():
        missing("WASI's C library", "wasi-libc")
    return Build(compiler, "--target=wasm32-wasi --sysroot=/usr -Wno-deprecated -O1")


def under_wasi(program, *arguments):
    options = "--no-warnings", "--experimental-wasi-unstable-preview1"
    return run("node", *options, "-e", _WASI, program, *arguments)
