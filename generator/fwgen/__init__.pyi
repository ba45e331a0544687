from fwgen.api.decoding import dfr, fit_threshold, replay
from fwgen.api.exploring import explore
from fwgen.api.generating import check, generate, presets, show
from fwgen.api.loading import Bundle, load
from fwgen.api.measuring import bench, leakage, tune, verify, verify_constant_time
from fwgen.api.schemes import scheme
from fwgen.errors import InputError
from fwgen.lab.calls import KernelError

__version__: str
__all__ = [
    "Bundle", "InputError", "KernelError", "bench", "check", "dfr", "explore", "fit_threshold",
    "generate", "leakage", "load", "presets", "replay", "scheme", "show", "tune", "verify",
    "verify_constant_time",
]  # fmt: skip
