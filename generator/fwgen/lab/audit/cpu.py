"""What each x86 target may use, stated apart from the generator, and what this processor has."""

from functools import cache
from pathlib import Path

# As Linux spells them in /proc/cpuinfo.
_AVX2 = {"avx", "avx2", "bmi1", "bmi2", "popcnt", "pclmulqdq", "aes"}
_VPCLMUL = _AVX2 | {"vpclmulqdq", "vaes"}
_AVX512 = _VPCLMUL | {"avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi"}
_AVX512 |= {"avx512_vbmi2", "avx512_vpopcntdq", "gfni"}

FEATURES = {"portable": set[str](), "avx2": _AVX2, "avx2-vpclmul": _VPCLMUL, "avx512": _AVX512}
TARGETS = tuple(FEATURES)
X86_TARGETS = TARGETS[1:]
VALGRINDS_TARGETS = TARGETS[:2]


@cache
def lacking(target: str) -> list[str]:
    return sorted(FEATURES[target] - set(Path("/proc/cpuinfo").read_text().split()))
