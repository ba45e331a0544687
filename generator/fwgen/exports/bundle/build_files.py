"""The files that build a bundle: for CMake, Make and Meson."""

import re
from collections.abc import Sequence

from fwgen.exports import Addition
from fwgen.exports.text import Templates
from fwgen.library import Library


def build_files(
    library: Library, paths: Sequence[str], additions: Sequence[Addition]
) -> dict[str, str]:
    """`paths` are the bundle's other files."""

    def matching(pattern: str) -> list[str]:
        return [path for path in paths if re.fullmatch(pattern, path)]

    context = {
        "c_sources": matching(r"src/\w+\.c"),
        "assembly": matching(r"src/\w+\.S"),
        "included": matching(r"(?:src|include)/\w+\.(?:h|inc)"),
        "peachpy": matching(r"peachpy/\w+\.py"),
    }
    endings = {
        "CMakeLists.txt": "".join(addition.cmake for addition in additions),
        "Makefile": "".join(addition.make for addition in additions),
        "meson.build": "".join(addition.meson for addition in additions),
    }
    templates = Templates(__file__, library)
    return {name: templates.render(name, **context) + end for name, end in endings.items()}
