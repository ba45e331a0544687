"""A generated bundle, as its manifest describes it, and copies of it with a fault planted."""

import json
import re
import shutil
from copy import deepcopy
from dataclasses import dataclass
from functools import cache

from objects.cpu import TARGETS

_TYPES = ("poly", "polys", "state", "workspace", "bytes", "int8s", "uint16s", "uint32s")
_TYPES += ("uint32", "size", "rng", "rngs")
_STARTERS = {f"prepared_{kind}_key": f"prepare_{kind}_key" for kind in ("public", "secret")}
_SAMPLER_KERNEL = (
    r"sample_{0}(_masked)?(_seeded)?|"
    r"{0}_(parse|indices_to_bits|bits_to_indices|has_weight)(_masked)?"
)


@dataclass(frozen=True)
class Argument:
    name: str
    type: str
    size: int
    written: bool
    secret: bool
    length: str | None = None
    length_in_bits: bool = False
    struct: str | None = None
    updated: bool = False
    below: int | None = None
    shares: int = 1

    def __post_init__(self):
        if self.type not in _TYPES:
            raise NotImplementedError(f"teach tests/objects to pass a {self.type!r} argument")

    @property
    def is_number(self):
        return self.type in ("uint32", "size")

    @property
    def is_generator(self):
        return self.type in ("rng", "rngs")


@dataclass(frozen=True)
class Function:
    """A twin that takes a workspace has a `short_name` of its own, and the plain form's kernel."""

    name: str
    short_name: str
    kernel: str
    arguments: tuple[Argument, ...]
    result: str | None
    declassified: tuple[str, ...]
    scratch_bytes: int

    @property
    def has_secrets(self):
        return any(argument.secret for argument in self.arguments)

    def takes(self, type_name):
        return any(argument.type == type_name for argument in self.arguments)


class Bundle:
    def __init__(self, path):
        self.path = path
        self.manifest = json.loads((path / "manifest.json").read_text())
        self.prefix = self.manifest["prefix"]
        self.r = self.manifest["parameters"].get("r")
        # tests/cortex_m4 checks that target.
        self.targets = [target for target in self.manifest["targets"] if target != "cortex-m4"]
        self.functions = [_function(entry, self.prefix) for entry in self.manifest["functions"]]
        if unknown := set(self.targets) - set(TARGETS):
            raise NotImplementedError(f"teach tests/objects the targets {unknown}")

    @property
    def takes_rng(self):
        return any(function.takes("rng") for function in self.functions)

    def function(self, short_name):
        (function,) = (each for each in self.functions if each.short_name == short_name)
        return function

    def sampler_of(self, function):
        for sampler in self.manifest["samplers"]:
            if re.fullmatch(_SAMPLER_KERNEL.format(sampler["name"]), function.kernel):
                return sampler
        return None

    def starter_of(self, function):
        """The function that must first set up this one's state, if there is one."""
        for struct in (argument.struct for argument in function.arguments if argument.struct):
            starter = _STARTERS.get(struct, f"{struct}_init")
            if not function.kernel.startswith(starter):
                return self.function(starter)
        return None

    def files(self, *endings):
        paths = [self.path / name for name in self.manifest["files"] if name.endswith(endings)]
        assert paths, f"no file ends in {endings}"
        return paths

    @property
    def sources(self):
        return self.files(".c", ".S")

    def modules(self, target, ending):
        """A target's file of each family of kernels. The ending is .c, _asm.S or .py."""
        return self.files(f"_{symbol(target)}{ending}")

    def tables_of(self, module, target):
        """The name of both the symbol and the C file that hold a module's tables."""
        return f"{module.name.rpartition(f'_{symbol(target)}')[0]}_tables"

    def entry(self, function, target):
        return f"{self.prefix}__{symbol(target)}__{function.kernel}"

    def module_of(self, function, target):
        entry = f"({self.entry(function, target)})"
        (module,) = (path for path in self.modules(target, "_asm.S") if entry in _text(path))
        return module

    def edited(self, folder, ending, pattern, replacement):
        """A copy in which every match in one file is replaced."""
        copy = Bundle(shutil.copytree(self.path, folder / "edited"))
        (path,) = copy.files(ending)
        text, count = re.subn(pattern, replacement, path.read_text())
        assert count, f"{path.name} has no {pattern}"
        path.write_text(text)
        return copy

    def with_c(self, folder, statements, short_name="poly_add"):
        """A copy in which a function, by default poly_add(out, a, b), begins with these."""
        start = rf" {self.function(short_name).name}\(.*\{{\n"
        (source,) = (path for path in self.files(".c") if re.search(start, _text(path)))
        return self.edited(folder, source.name, start, rf"\g<0>{statements}\n")

    def with_assembly(self, folder, instructions):
        """A copy whose avx2 poly_add(rdi, rsi, rdx) begins with these instructions."""
        start = r"_SUBROUTINE\(\w+_do_poly_add\)\n(?=\t)"
        return self.edited(folder, "_ring_avx2_asm.S", start, rf"\g<0>{instructions}\n")

    def with_secret(self, folder, short_name, argument_name):
        """A copy whose manifest has only this function, and calls this argument secret."""
        path = shutil.copytree(self.path, folder / "edited")
        manifest = deepcopy(self.manifest)
        entry = manifest["functions"][self.functions.index(self.function(short_name))]
        (argument,) = (each for each in entry["arguments"] if each["name"] == argument_name)
        assert not argument["secret"]
        argument["secret"] = True
        (path / "manifest.json").write_text(json.dumps(manifest | {"functions": [entry]}))
        return Bundle(path)


@cache
def _text(path):
    return path.read_text()


def symbol(target):
    return target.replace("-", "_")


def _function(entry, prefix):
    arguments = tuple(Argument(**argument) for argument in entry["arguments"])
    declassified = tuple(entry["declassified"])
    return Function(
        entry["name"],
        entry["name"].removeprefix(f"{prefix}_"),
        entry["kernel"],
        arguments,
        entry["result"],
        declassified,
        entry["scratch_bytes"],
    )
