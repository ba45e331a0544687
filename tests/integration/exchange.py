"""One small KEM and a program around it, for the tests that vary how it is built."""

import re
from pathlib import Path

from objects.bundles import Bundle
from objects.cpu import ARM_TARGETS, TARGETS
from objects.tools import run

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.targets import lacking

SCHEME = (
    "--name hqc --prefix kem --r 1283 --set kem=hqc --set revision=5.1 "
    "--set hqc={w=6,wr=7,n1=10,k=4,copies=1} --only keypair,keypair_seeded,encaps_seeded,decaps"
)
PROGRAM = Path(__file__).parent / "program/exchange.c"


def toy_kem(workshop):
    """With every default target."""
    return Bundle(workshop.generated("integration-hqc", SCHEME, with_arm=True))


def runnable(targets=TARGETS):
    return [target for target in targets if not lacking(target)]


def by_hand(bundle, folder, *command):
    """As the manual has it, in one command. Nothing is shared with another build."""
    program = folder / "exchange.exe"
    run(*command, f"-I{bundle.path}/include", PROGRAM, *bundle.sources, "-o", program)
    return program


def program_for(workshop, bundle, build, *link_flags):
    objects = [workshop.compile(bundle, PROGRAM, build), *workshop.objects(bundle, build)]
    return workshop.link(objects, build, *link_flags)


def _secrets(program, runner=run):
    generator, *lines = runner(program, *TARGETS, *ARM_TARGETS).splitlines()
    return generator, dict(map(str.split, lines))


def assert_exchanges_on(targets, workshop, program, runner=run, generator="system"):
    """The program has just those targets that run, and each gives GCC's secrets."""
    _, expected = _secrets(program_for(workshop, toy_kem(workshop), Build("gcc", "-O0")))
    sent, received, rejected = re.findall(".{64}", expected["portable"])
    assert sent == received != rejected
    wanted = dict.fromkeys(targets, expected["portable"])
    found = _secrets(program, runner)
    assert found == (generator, wanted), found
