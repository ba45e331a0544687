"""The C that decides whether a target is built and whether it may run, and that sets DIT."""

from fwgen.backends import built_if
from fwgen.library import Glue
from fwgen.targets import Target


def glue(target: Target, prefix: str) -> Glue:
    p, newest = prefix.upper(), target.features[-1].upper()
    is_buildable = (
        f"{p}_AARCH64 && (({p}_ASSEMBLY && {p}_ASSEMBLES_ARM_{newest}) || \\\n"
        f"    ({p}_INTRINSICS && {p}_COMPILES_ARM_{newest}))"
    )
    is_assembled = f"{prefix}_assembled_sha3() && " * ("sha3" in target.features)
    needed = " | ".join(f"{p}_CPU_ARM_{feature.upper()}" for feature in target.features)
    is_built = f"{p}_WITH_{target.symbol.upper()}"
    return Glue(
        takes_assembly=f"{p}_AARCH64_TAKES_ASSEMBLY",
        preamble=f'#include "{prefix}_aarch64.h"',
        definitions=f"\n{built_if(is_buildable, target, prefix)}\n"
        f"#define {p}_{target.symbol.upper()}_TARGET {p}_USING_ARM_{newest}\n"
        f"#if {is_built}\n#define {p}_SETS_DIT\n#endif",
        probe=f'#if {p}_AARCH64\n#include "{prefix}_aarch64_cpu.h"\n#endif',
        can_run=f"    const uint32_t needed = {needed};\n"
        f"    return {is_assembled}({prefix}_probe_cpu() & needed) == needed;",
        c_vectors=f"{p}_ASSEMBLY ? 0 : {target.vector_size}",
        linkage=f"{p}_INTERNAL",
        processor=f"{p}_AARCH64",
        in_c=f"{p}_AARCH64 && !{p}_ASSEMBLY",
        masks_on_request=True,
        mode_header=f"{prefix}_aarch64_dit.h",
        enter_mode=f"const int changed_dit = {prefix}_set_dit();",
        leave_mode=f"{prefix}_restore_dit(changed_dit);",
    )
