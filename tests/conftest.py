"""Settings for all the tests."""

import gc
import signal

import pytest
from hypothesis import HealthCheck, settings
from objects.tools import package_of
from toolchain import missing

from fwgen.lab.audit.programs import MissingToolError

# As in the command: the IR is many small objects that stay alive, and searching them is wasted.
gc.set_threshold(200_000)

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Property-based tests draw the same examples on every run, and none has a time limit.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="also run the long sweeps")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: runs only with --long")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except MissingToolError as error:
        missing(str(error), package_of(str(error)))


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--long", default=False):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]
