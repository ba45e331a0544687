"""What `fwgen generate` writes: one library's sources, the catalog's parts, and build files."""

from fwgen.exports import bundle_parts
from fwgen.exports.bundle.build_files import build_files
from fwgen.exports.bundle.manifest import description
from fwgen.exports.c import sources, with_runtime
from fwgen.exports.text import with_banners
from fwgen.library import Library


def bundle(library: Library) -> tuple[dict[str, str], dict[str, object]]:
    """The text at each path, and what the manifest says of it all."""
    additions = [addition for part in bundle_parts() if (addition := part.addition(library))]
    files = sources(library, "".join(addition.header for addition in additions))
    described = description(library)
    for addition in additions:
        files |= addition.files
        described |= addition.manifest
    files = with_runtime(library, files)
    files |= build_files(library, sorted(files), additions)
    return with_banners(library, files), described
