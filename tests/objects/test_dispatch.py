"""A target is chosen only if the CPU and the system allow every instruction in its objects."""

from itertools import product

import pytest
from iced_x86 import CpuidFeature, EncodingKind, Mnemonic

from fwgen.arch.x86.audit.decoding import names_of
from fwgen.arch.x86.backend import BACKEND
from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import answers, build_driver, calls_source
from fwgen.lab.audit.programs import ToolError
from fwgen.lab.audit.targets import audited
from fwgen.resources import RUNTIME
from objects.builds import FORMS, TEST_DRIVERS
from objects.cpu import TARGETS, X86_TARGETS
from objects.driver import expected
from objects.machine_code import exported, instructions
from objects.marks import each_build, each_form, each_x86_target, on_bundles
from objects.tools import run

# The word of the report and the bit in it, for each feature and each kind of saved state.
LEAF1_ECX, LEAF7_EBX, LEAF7_ECX, XCR0 = range(4)
BITS = {
    name: (word, bit)
    for word, bits in {
        LEAF1_ECX: {"pclmulqdq": 1, "popcnt": 23, "aes": 25, "osxsave": 27, "avx": 28},
        LEAF7_EBX: {"bmi1": 3, "avx2": 5, "bmi2": 8}
        | {"avx512f": 16, "avx512dq": 17, "avx512bw": 30, "avx512vl": 31},
        LEAF7_ECX: {"avx512vbmi": 1, "avx512_vbmi2": 6, "avx512_vpopcntdq": 14}
        | {"gfni": 8, "vaes": 9, "vpclmulqdq": 10},
        XCR0: {"xmm": 1, "ymm": 2, "opmask": 5, "zmm_upper": 6, "zmm_high": 7},
    }.items()
    for name, bit in bits.items()
}
_YMM_STATE = {"osxsave", "xmm", "ymm"}
_ZMM_STATE = _YMM_STATE | {"opmask", "zmm_upper", "zmm_high"}
NEEDS = {
    "portable": set(),
    "avx2": audited("avx2").features | _YMM_STATE,
    "avx2-vpclmul": audited("avx2-vpclmul").features | _YMM_STATE,
    "avx512": audited("avx512").features | _ZMM_STATE,
}

# Every x86-64 processor has these, or ignores them, as it does endbr64.
BASELINE = {"intel8086", "intel186", "intel286", "intel386", "intel486", "x64", "cmov", "sse"}
BASELINE |= {"sse2", "multibytenop", "cet_ibt"}


def chooser(workshop, bundle):
    build = Build(flags=f"-O2 -I{BACKEND.runtime} -I{RUNTIME}")
    sources = [workshop.source("calls.c", calls_source(bundle)), TEST_DRIVERS / "made_up_cpu.c"]
    objects = [workshop.compile(bundle, source, build) for source in sources]
    objects += workshop.objects(bundle, Build(switches=("-DFW_CPU_PROBE=made_up_probe",)))
    return workshop.link(objects, Build())


def wrong_choices(workshop, bundle):
    """Tries each target's least CPU, and one that lacks only one bit, for each bit."""
    program, wrong = chooser(workshop, bundle), []
    least = [([0] * 4, needs) for needs in NEEDS.values()]
    nearly_all = [([2**32 - 1] * 4, {name}) for name in BITS]
    for words, flipped in least + nearly_all:
        for word, bit in map(BITS.get, flipped):
            words[word] ^= 1 << bit
        present = {name for name, (word, bit) in BITS.items() if words[word] >> bit & 1}
        best = [target for target in TARGETS if NEEDS[target] <= present][-1]
        if (chosen := run(program, *words).strip()) != best:
            wrong.append((chosen, sorted(BITS.keys() - present)))
    return wrong


def clears_a_register(one):
    is_xor = one.mnemonic in (Mnemonic.KXORW, Mnemonic.VPXORD)
    of_itself = one.op0_register == one.op1_register == one.op2_register
    return one.mnemonic == Mnemonic.VZEROUPPER or (is_xor and of_itself)


def features_beyond(target, objects, spared=lambda _: False):
    names = names_of(CpuidFeature)
    decoded = [one for path in objects for one in instructions(path) if not spared(one)]
    assert decoded
    used = {names[feature] for one in decoded for feature in one.cpuid_features()}
    if any(one.encoding == EncodingKind.EVEX for one in decoded):
        used.add("avx512f")
    allowed = {name.replace("_", "") for name in audited(target).features}
    return {name for name in used - BASELINE if name.replace("_", "") not in allowed}


def kernel_objects(workshop, bundle, build, target):
    sources = [*bundle.modules(target, ".c"), *bundle.modules(target, "_asm.S")]
    return [workshop.compile(bundle, source, build) for source in sources]


def on_cpu_model(workshop, bundle, build, model, target, *, forced=False):
    command = ["qemu-x86_64", "-cpu", model, build_driver(workshop, bundle, build)]
    return answers(command, bundle, target, forced=forced)


def test_made_up_processors_get_the_best_target_that_they_allow(workshop, bundle):
    assert wrong_choices(workshop, bundle) == []


def test_a_planted_failure_to_ask_is_caught(workshop, bundle, tmp_path):
    careless = bundle.edited(tmp_path, "_dispatch.c", r"\w+_CPU_AVX512VBMI2", "0")
    assert wrong_choices(workshop, careless) == [("avx512", ["avx512_vbmi2"])]


@each_x86_target
@each_form
@each_build
def test_kernels_use_only_their_targets_features(workshop, bundle, compiler, level, form, target):
    build = Build(compiler, level).in_form(form)
    assert features_beyond(target, kernel_objects(workshop, bundle, build, target)) == set()


@each_x86_target
@pytest.mark.parametrize(
    ("bundle", "form"),
    [("bike-l1", "assembly"), *product(["samplers", "symmetric", "kem", "hqc"], FORMS)],
    indirect=["bundle"],
)
def test_and_so_do_those_of_larger_bundles(workshop, bundle, form, target):
    objects = kernel_objects(workshop, bundle, Build().in_form(form), target)
    assert features_beyond(target, objects) == set()


@each_form
@each_build
@on_bundles("small", long=["mixed"])
def test_all_other_code_runs_on_any_x86_64(workshop, bundle, compiler, level, form):
    build = Build(compiler, level).in_form(form)
    kernels = {path for t in X86_TARGETS for path in kernel_objects(workshop, bundle, build, t)}
    others = set(workshop.objects(bundle, build)) - kernels
    # Both xgetbv and the clearing of wide registers come after asking, as the older models show.
    assert features_beyond("portable", others, clears_a_register) == {"cpuid", "xsave"}


@pytest.mark.parametrize(
    ("instruction", "features"),
    [
        ("vpxorq %ymm0,%ymm0,%ymm0", {"avx512f", "avx512vl"}),
        ("vpclmulqdq $0,%ymm0,%ymm0,%ymm0", {"vpclmulqdq"}),
        ("lzcnt %rax,%rax", {"lzcnt"}),
    ],
)
def test_a_planted_instruction_is_caught(workshop, bundle, tmp_path, instruction, features):
    faulty = bundle.with_assembly(tmp_path, instruction)
    assert features_beyond("avx2", kernel_objects(workshop, faulty, Build(), "avx2")) == features


@each_form
@pytest.mark.parametrize(
    ("model", "target"),
    [
        ("qemu64", "portable"),
        ("SandyBridge", "portable"),
        ("Haswell,-xsave", "portable"),
        ("Haswell,level=6", "portable"),
        ("Haswell", "avx2"),
    ],
)
def test_the_default_build_runs_on_older_processors(workshop, bundle, model, target, form):
    found = on_cpu_model(workshop, bundle, Build().in_form(form), model, target)
    assert found == expected(workshop, bundle)


@pytest.mark.parametrize(("model", "target"), [("qemu64", "portable"), ("Haswell", "avx2")])
@on_bundles("samplers", "symmetric", "kem")
def test_and_so_do_the_other_families(workshop, bundle, model, target):
    assert on_cpu_model(workshop, bundle, Build(), model, target) == expected(workshop, bundle)


def test_an_older_processor_refuses_a_newer_target(workshop, bundle):
    with pytest.raises(ToolError, match="cannot use avx2-vpclmul"):
        on_cpu_model(workshop, bundle, Build(), "Haswell", "avx2-vpclmul", forced=True)


def test_a_planted_unguarded_instruction_is_caught(workshop, bundle, tmp_path):
    faulty = bundle.with_c(tmp_path, '__asm__ volatile("vzeroupper");')
    with pytest.raises(ToolError, match="Illegal instruction"):
        on_cpu_model(workshop, faulty, Build(), "qemu64", "portable")


@pytest.mark.parametrize("left_out", [*([t] for t in X86_TARGETS), X86_TARGETS], ids="+".join)
def test_any_target_can_be_left_out(workshop, bundle, left_out):
    build = Build().without(*left_out)
    unwanted = [path for t in left_out for path in kernel_objects(workshop, bundle, build, t)]
    assert not any(map(exported, unwanted))
    best = "portable" if "avx2" in left_out else "avx2"
    assert on_cpu_model(workshop, bundle, build, "Haswell", best) == expected(workshop, bundle)
