"""The C that decides whether a target is built, and whether it may run."""

from fwgen.backends import built_if
from fwgen.library import Glue
from fwgen.targets import Target

_ENTRY = """\
/* FW_MICROSOFT_ABI selects the assembly's Windows entry points anywhere, so that tests can run
 * them. */
#if defined(FW_MICROSOFT_ABI) && {p}_ASSEMBLY
#define {p}_X86_ENTRY {p}_INTERNAL __attribute__((ms_abi))
#else
#define {p}_X86_ENTRY {p}_INTERNAL
#endif"""


def needs_ice_lake(target: Target) -> bool:
    """runtime/platform.h says which compilers know its instructions, and which Haswell's."""
    return "vpclmulqdq" in target.features


def glue(target: Target, prefix: str) -> Glue:
    p, features = prefix.upper(), target.features
    is_recent = needs_ice_lake(target)
    era = "ICE_LAKE" if is_recent else "HASWELL"
    is_buildable = (
        f"{p}_X86_64 && (({p}_ASSEMBLY && {p}_ASSEMBLES_{era}) || \\\n"
        f"    ({p}_INTRINSICS && {p}_COMPILES_{era}))"
    )
    attribute = f'"{",".join(features)}"' + f" {p}_AND_512_BITS" * (target.vector_size == 64)
    needed = " |\n".join(f"        {p}_CPU_{feature.upper()}" for feature in features)
    is_assembled = f"{prefix}_assembled_ice_lake() && " * is_recent
    return Glue(
        takes_assembly=f"{p}_TAKES_ASSEMBLY",
        preamble=_ENTRY.format(p=p),
        definitions=f"\n{built_if(is_buildable, target, prefix)}\n"
        f"#define {p}_{target.symbol.upper()}_TARGET {p}_USING({attribute})",
        probe=f'#if {p}_X86_64\n#include "{prefix}_cpu.h"\n#endif',
        can_run=f"    const uint32_t needed =\n{needed};\n"
        f"    return {is_assembled}({prefix}_probe_cpu() & needed) == needed;",
        c_vectors=f"{p}_ASSEMBLY ? 0 : {target.vector_size}",
        linkage=f"{p}_X86_ENTRY",
        processor=f"{p}_X86_64",
        in_c=f"{p}_X86_64 && !{p}_ASSEMBLY",
    )
