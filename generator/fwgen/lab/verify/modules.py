"""Builds a bundle, in each form, as a module that the harness can load."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import partial
from importlib.resources import files as package_files
from pathlib import Path

from fwgen import catalog, resources
from fwgen.errors import InputError, Problem
from fwgen.lab.processes import Processes, last_lines
from fwgen.lab.tools import write_sources
from fwgen.lab.verify.toolchain import Toolchain
from fwgen.output.ownership import MANIFEST

_FLAGS = "-O2 -Werror=implicit-function-declaration"

Files = Mapping[str, bytes]


class BuildError(Exception):
    """Its text is the compiler's."""


class Modules:
    """`whole` is the bundle that `files` is a part of, if it is one.

    The harness calls whole families of functions, so the rest then comes from a second module.
    """

    def __init__(
        self, files: Files, whole: Files | None, toolchain: Toolchain, processes: Processes
    ) -> None:
        self._toolchain, self._processes = toolchain, processes
        self._script = partial(_run_script, toolchain, processes)
        folder = processes.folder
        self._bundle = write_sources(files, folder / "bundle")
        self._whole = whole and write_sources(_with_functions_of(files, whole), folder / "whole")
        self._shared = {"PORTABLE": folder / "portable.o", "FACTS": folder / "facts"}

    def build_shared(self) -> None:
        """What every form needs."""
        if not self._whole:
            self._script("build_portable", BUNDLE=self._bundle, FLAGS=_FLAGS, **self._shared)
            return
        rest = self._processes.folder / "rest.so"
        self._script("build_module", BUNDLE=self._whole, FLAGS=_FLAGS, MODULE=rest)
        portable = self._shared["PORTABLE"]
        self._script("build_portable", BUNDLE=self._bundle, FLAGS=_FLAGS, PORTABLE=portable)
        self._shared |= {"REST": rest, "FACTS": rest.with_suffix(".so.include")}

    def build(self, form: str, without: Iterable[str]) -> Path:
        module = self._processes.folder / f"{form}.so"
        switches = (f"-DFW_NO_{target.upper().replace('-', '_')}" for target in without)
        flags = " ".join((_FLAGS, *switches))
        self._script(
            "build_module",
            BUNDLE=self._bundle,
            MODULE=module,
            FORM=form,
            FLAGS=flags,
            **self._shared,
        )
        return module

    def has_simde(self) -> bool:
        probe = self._processes.folder / "simde.c"
        probe.write_text("#include <simde/simde-common.h>\n")
        return self._processes.run(*self._toolchain.c, "-fsyntax-only", probe).returncode == 0


def host_fits(targets: Iterable[str], toolchain: Toolchain, processes: Processes) -> dict[str, str]:
    """What this machine can do with each target: "runs", "emulates", "lacks" or "foreign"."""
    listing = {MANIFEST: json.dumps({"targets": list(targets)}).encode()}
    facts = write_sources(listing, processes.folder / "host")
    try:
        _run_script(toolchain, processes, "host_fits", BUNDLE=facts, FACTS=facts)
    except BuildError as error:
        fact = f"it cannot make a program that runs:\n{error}"
        raise InputError(Problem(toolchain.c[0], fact, "CC must build for this machine.")) from None
    return dict(re.findall(r"(.+)=(.+)", (facts / "host_fits.txt").read_text()))


def _run_script(
    toolchain: Toolchain, processes: Processes, name: str, **settings: str | Path
) -> None:
    settings["COMPILER"] = ";".join(toolchain.c)
    probes = (package_files(package) / "host_probe.h" for package in catalog.ARCHITECTURES)
    settings["PROBES"] = ";".join(map(str, probes))
    definitions = (f"-D{key}={value}" for key, value in settings.items())
    script = resources.NATIVE_TESTS / "module" / f"{name}.cmake"
    done = processes.run(toolchain.cmake, *definitions, "-P", script)
    if done.returncode:
        from_compiler = re.split("CMake Error at", done.stdout)[0]
        raise BuildError(last_lines(from_compiler or done.stdout))


def _with_functions_of(part: Files, whole: Files) -> Files:
    """A function of the part is held to the part's own contract."""
    manifest = json.loads(whole[MANIFEST])
    own = {function["name"]: function for function in json.loads(part[MANIFEST])["functions"]}
    manifest["functions"] = [own.get(entry["name"], entry) for entry in manifest["functions"]]
    return {**whole, MANIFEST: json.dumps(manifest).encode()}
