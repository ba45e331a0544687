"""The answers that every build is held to."""

from fwgen.lab.audit.builds import Build
from fwgen.lab.audit.driver import answers, build_driver


def expected(workshop, bundle, calls=None):
    """The answers of the portable target on this machine."""
    return answers([build_driver(workshop, bundle, Build())], bundle, "portable", calls=calls)
