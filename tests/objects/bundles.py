"""A generated bundle, and copies of it with a fault planted."""

import json
import re
import shutil
from copy import deepcopy
from functools import cache

from fwgen.lab.audit import manifest


class Bundle(manifest.Bundle):
    @property
    def takes_rng(self):
        return any(function.takes("rng") for function in self.functions)

    def files(self, *endings):
        paths = super().files(*endings)
        assert paths, f"no file ends in {endings}"
        return paths

    def module_of(self, function, target):
        entry = f"ENTRY({function.kernel})"
        (module,) = (path for path in self.modules(target, "_asm.S") if entry in _text(path))
        return module

    def edited(self, folder, ending, pattern, replacement):
        """A copy in which every match in one file is replaced, its common routines included."""
        copy = Bundle(shutil.copytree(self.path, folder / "edited"))
        (path,) = copy.files(ending)
        text, count = re.subn(pattern, replacement, whole_text(path))
        assert count, f"{path.name} has no {pattern}"
        path.write_text(text)
        return copy

    def with_c(self, folder, statements, short_name="poly_add"):
        """A copy in which a function, by default poly_add(out, a, b), begins with these."""
        start = rf" {self.function(short_name).name}\(.*\{{\n"
        (source,) = (path for path in self.files(".c") if re.search(start, _text(path)))
        return self.edited(folder, source.name, start, rf"\g<0>{statements}\n")

    def with_assembly(self, folder, instructions, routine="poly_add", family="ring"):
        """A copy in which an avx2 routine begins with these instructions, in AT&T's syntax."""
        start = rf"\nROUTINE\({routine}\)\n"
        planted = rf"\g<0>{in_att_syntax(instructions)}\n"
        return self.edited(folder, f"_{family}_avx2_asm.S", start, planted)

    def with_secret(self, folder, short_name, argument_name):
        """A copy that lists only this function, and calls this argument and the result secret."""
        path = shutil.copytree(self.path, folder / "edited")
        edited = deepcopy(self.manifest)
        entry = edited["functions"][self.functions.index(self.function(short_name))]
        (argument,) = (each for each in entry["arguments"] if each["name"] == argument_name)
        assert not argument["secret"]
        argument["secret"] = True
        entry["contract"]["secret"] = f"{argument_name}, the result"
        (path / "manifest.json").write_text(json.dumps(edited | {"functions": [entry]}))
        return Bundle(path)


def in_att_syntax(instructions):
    return f".att_syntax; {instructions}; .intel_syntax noprefix"


def whole_text(path):
    """With the routines that it has in common with another target's file."""
    return re.sub(
        r'#include "(\w+_common_\w+\.inc)"\n',
        lambda included: path.with_name(included[1]).read_text(),
        path.read_text(),
    )


_text = cache(whole_text)
