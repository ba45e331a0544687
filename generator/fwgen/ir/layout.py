"""Fixed places for scratch frames in the workspace, and for tables in one read-only block."""

from collections.abc import Iterable
from dataclasses import dataclass

from fwgen.arithmetic import round_up
from fwgen.ir.program import Module
from fwgen.ir.values import ALIGNMENT, Buffer, Space


@dataclass(frozen=True)
class Frames:
    """Nothing recurses, so each function's frame sits just above the highest of its callees'."""

    start: dict[str, int]
    end: dict[str, int]  # also the workspace that a call to the function needs


def lay_out_frames(module: Module) -> Frames:
    frames = Frames({}, {})
    bottom = max((function.common for function in module.functions.values()), default=0)
    for name, function in module.functions.items():
        frames.start[name] = max((frames.end[each] for each in function.callees()), default=bottom)
        frames.end[name] = frames.start[name] + round_up(function.frame, ALIGNMENT)
    return frames


class Tables:
    """The tables of some modules, each content once."""

    def __init__(self, modules: Iterable[Module]) -> None:
        unique: dict[bytes, Buffer] = {}
        for module in modules:
            for function in module.functions.values():
                for buffer in function.buffers():
                    if buffer.space is Space.TABLE:
                        unique.setdefault(buffer.data, buffer)
        # Small ones first: vector constants then get short displacements.
        self.buffers = sorted(unique.values(), key=lambda buffer: buffer.size)
        self._offsets: dict[bytes, int] = {}
        self.data = b""
        for buffer in self.buffers:
            self.data += bytes(
                -len(self.data) % min(ALIGNMENT, 1 << (buffer.size - 1).bit_length())
            )
            self._offsets[buffer.data] = len(self.data)
            self.data += buffer.data

    def offset(self, buffer: Buffer) -> int:
        return self._offsets[buffer.data]
