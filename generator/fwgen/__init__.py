"""fwgen: a code generator for post-quantum cryptography. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Each is imported when it is first used, so that the command starts quickly.
_MODULE_OF = {
    "InputError": "errors",
    "KernelError": "lab.calls",
    "scheme": "api.schemes",
    **dict.fromkeys(("presets", "show", "generate", "check"), "api.generating"),
    **dict.fromkeys(("verify", "bench", "tune", "leakage"), "api.measuring"),
    **dict.fromkeys(("dfr", "fit_threshold", "replay"), "api.decoding"),
    **dict.fromkeys(("load", "Bundle"), "api.loading"),
}

__all__ = [
    "Bundle", "InputError", "KernelError", "bench", "check", "dfr", "fit_threshold", "generate",
    "leakage", "load", "presets", "replay", "scheme", "show", "tune", "verify",
]  # fmt: skip

if TYPE_CHECKING:
    from fwgen.api.decoding import dfr, fit_threshold, replay
    from fwgen.api.generating import check, generate, presets, show
    from fwgen.api.loading import Bundle, load
    from fwgen.api.measuring import bench, leakage, tune, verify
    from fwgen.api.schemes import scheme
    from fwgen.errors import InputError
    from fwgen.lab.calls import KernelError
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'fwgen' has no attribute {name!r}")
        return getattr(import_module(f"fwgen.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
