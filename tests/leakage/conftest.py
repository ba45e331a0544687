import pytest
from toolchain import require


@pytest.fixture(scope="session")
def cross_compiler():
    return require("arm-none-eabi-gcc", "gcc-arm-none-eabi")
