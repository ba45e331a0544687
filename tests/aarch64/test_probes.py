"""Each system's probe, compiled for this machine against a made-up system.

The made-up ones have the documented names and numbers. No such system has run the probes.
"""

import pytest
from objects.tools import run

from fwgen.arch.aarch64.backend import BACKEND
from fwgen.resources import RUNTIME

AES, SHA3, DIT = 1 << 24, 1 << 25, 1 << 26

# Without HAS_AES, a processor has the AES instructions but not PMULL.
_HWCAP = "(0xBUL | HAS_AES << 4 | HAS_SHA3 << 17 | HAS_DIT << 24)"
_ISAR0, _PFR0 = "((1UL + HAS_AES) << 4 | 1UL * HAS_SHA3 << 32)", "(1UL * HAS_DIT << 48)"
_SYSTEMS = {
    "__linux__": f"""
#define AT_HWCAP 16
unsigned long getauxval(unsigned long type) {{ return type == 16 ? {_HWCAP} : 0; }}""",
    "__FreeBSD__": f"""
#define AT_HWCAP 25
int elf_aux_info(int type, void *out, int size) {{
    *(unsigned long *)out = {_HWCAP};
    return type != 25 || size != 8;
}}""",
    "__OpenBSD__": f"""
#define CTL_MACHDEP 7
int sysctl(const int *name, unsigned length, void *out, size_t *size, void *in, size_t in_size) {{
    *(uint64_t *)out = name[1] == 2 ? {_ISAR0} : name[1] == 8 ? {_PFR0} : 0;
    return -(name[0] != 7 || length != 2 || *size != 8 || in || in_size);
}}""",
    # Its first core has everything.
    "__NetBSD__": f"""
struct aarch64_sysctl_cpu_id {{ uint64_t ac_midr, ac_aa64isar0, ac_aa64pfr0; }};
int sysctlbyname(const char *name, void *out, size_t *size, const void *in, size_t in_size) {{
    const uint64_t first = -(uint64_t)!strcmp(name, "machdep.cpu0.cpu_id");
    const struct aarch64_sysctl_cpu_id id = {{0, {_ISAR0} | first, {_PFR0} | first}};
    memcpy(out, &id, *size);
    return -((!first && strcmp(name, "machdep.cpu1.cpu_id")) || in || in_size);
}}""",
    "__APPLE__": """
int sysctlbyname(const char *name, void *out, size_t *size, void *in, size_t in_size) {
    const int is_dit = !strcmp(name, "hw.optional.arm.FEAT_DIT");
    *(int *)out = is_dit ? HAS_DIT : HAS_SHA3;
    return -((!is_dit && strcmp(name, "hw.optional.arm.FEAT_SHA3")) || *size != 4 || in || in_size);
}""",
    "_WIN32": """
#define __declspec(what)
#define __stdcall
int IsProcessorFeaturePresent(unsigned long feature) {
    return feature == 30 ? HAS_AES : feature == 64 && HAS_SHA3;
}""",
}
_PROGRAM = """
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "atomic.h"
static int HAS_AES, HAS_SHA3, HAS_DIT;
#undef __linux__
#define {macro} 1
{system}
#include "aarch64_cpu.h"
int main(void) {{
    for (int has = 0; has < 8; has++) {{
        HAS_AES = has & 1, HAS_SHA3 = has >> 1 & 1, HAS_DIT = has >> 2;
        printf("%u ", fwrt_probe_cpu());
    }}
}}
"""


@pytest.mark.parametrize("macro", _SYSTEMS)
def test_it_finds_each_set_of_features(macro, tmp_path):
    # GCC's stddef.h wants two of these.
    for header in ("sys/auxv", "sys/sysctl", "sys/_types", "machine/armreg", "machine/ansi"):
        (tmp_path / header).parent.mkdir(exist_ok=True)
        (tmp_path / f"{header}.h").touch()
    source, program = tmp_path / "probe.c", tmp_path / "probe"
    source.write_text(_PROGRAM.format(macro=macro, system=_SYSTEMS[macro]))
    folders = (f"-I{folder}" for folder in (tmp_path, RUNTIME, BACKEND.runtime))
    run("gcc", "-Wall", "-Werror", *folders, source, "-o", program)
    always, never = AES * (macro == "__APPLE__"), DIT * (macro == "_WIN32")
    wanted = [(has * AES | always) & ~never for has in range(8)]
    assert list(map(int, run(program).split())) == wanted
