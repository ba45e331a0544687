"""An address has an index or a short offset, but not both. Cursors hold what it cannot.

A cursor is a register that no value is allocated to. It serves every access within its reach, to
the end of the straight run. A loop that is one run sets its cursors first, and then steps them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from fwgen.arch.aarch64 import accesses
from fwgen.arch.aarch64.immediates import is_addend
from fwgen.arch.aarch64.instructions import CURSORS
from fwgen.arch.aarch64.lines import Access, Comment, Displacement, Line, Pointer, Step

_LOOKAHEAD = 96  # steps
_LEFT_IN_LOOPS = 2  # cursors, for the pointers that a loop computes
_ZERO = Displacement()


@dataclass
class _Cursor:
    register: str
    pointer: Pointer
    at: Displacement
    is_lasting: bool = False  # set before its loop


@dataclass(frozen=True)
class Loop:
    """Without a `counter`, which starts at 0, no cursor moves with the passes."""

    counter: str = ""
    step: int = 0


def address_of(to: str, pointer: Pointer, at: Displacement) -> Iterator[str]:
    source = pointer.base
    if pointer.index:
        yield f"add {to},{source},{_scaled(pointer)}"
        source = to
    if at != _ZERO or source != to:
        yield _offset(to, source, at.seen_from(_ZERO))


def _scaled(pointer: Pointer) -> str:
    return pointer.index + f",lsl {pointer.scale.bit_length() - 1}" * (pointer.scale > 1)


def _offset(to: str, source: str, distance: str) -> str:
    """OFFSET is a macro of templates/kernels.S.j2."""
    if distance.isdigit() and is_addend(int(distance)):
        return f"add {to},{source},{distance}"
    return f"OFFSET({to},{source},{distance})" if distance else f"mov {to},{source}"


def _cost(distance: int) -> int:
    return 0 if distance == 0 else 1 if is_addend(abs(distance)) else 2


class Run:
    """Straight code as `lines`. If it is a loop's body, `before` must precede the loop."""

    def __init__(self, steps: Sequence[Step], loop: Loop | None = None) -> None:
        self.before: list[Line] = []
        self.lines: list[Line] = []
        self._steps, self._loop = accesses.with_pairs(steps), loop
        acting = [step for step in steps if not isinstance(step, Comment)]
        self._written = {each for step in acting for each in step.writes}
        self._read = {each for step in acting for each in step.reads}
        self._cursors: list[_Cursor] = []  # the last used comes last
        self._steps_at_end: list[Line] = []
        for now, step in enumerate(self._steps):
            self._now = now
            if isinstance(step, Comment):
                self.lines.append(step)
                continue
            if isinstance(step, Access):
                self._access(step)
            else:
                self.lines.append(step.text)
            self._cursors = [c for c in self._cursors if not c.pointer.is_changed_by(step.writes)]
        self.lines += self._steps_at_end

    def uses(self, register: str) -> bool:
        return register in self._read or register in self._written

    def _access(self, access: Access) -> None:
        pointer, at = access.pointer, access.displacement
        if not pointer.index and accesses.reaches(access, at.value):
            self._through(access, _Cursor(pointer.base, pointer, _ZERO))
        elif cursor := self._cursor_for(access):
            self._cursors.remove(cursor)
            self._cursors.append(cursor)
            self._through(access, cursor)
        elif self._can_last(pointer):
            self._through_lasting(access)
        elif self._takes_index(access):
            self._read |= {pointer.base, pointer.index}
            self.lines.append(accesses.instruction(access, f"[{pointer.base},{_scaled(pointer)}]"))
        else:
            self._through_new(access)

    def _cursor_for(self, access: Access) -> _Cursor | None:
        own = (each for each in self._cursors if each.pointer == access.pointer)
        at = access.displacement.value
        return next((each for each in own if accesses.reaches(access, at - each.at.value)), None)

    @staticmethod
    def _takes_index(access: Access) -> bool:
        is_plain = access.kind != "broadcast" and not accesses.is_pair(access)
        return (
            is_plain and access.displacement == _ZERO and access.pointer.scale in (1, access.size)
        )

    def _through(self, access: Access, cursor: _Cursor) -> None:
        self._read.add(cursor.register)
        if access.kind != "broadcast":
            offset = access.displacement.seen_from(cursor.at)
            address = f"[{cursor.register}{',' * bool(offset)}{offset}]"
            self.lines.append(accesses.instruction(access, address))
            return
        follower = next(self._ahead(access.pointer), None)
        is_free = cursor in self._cursors and not cursor.is_lasting
        if is_free and follower and follower.displacement == access.displacement.plus(access.size):
            self._stepping(access, cursor, access.size)
        else:
            self.lines.append(accesses.instruction(access, f"[{cursor.register}]"))

    def _stepping(self, access: Access, cursor: _Cursor, distance: int) -> None:
        self.lines.append(accesses.instruction(access, f"[{cursor.register}],{distance}"))
        cursor.at = cursor.at.plus(distance)

    # Cursors that last through a loop

    def _can_last(self, pointer: Pointer) -> bool:
        if self._loop is None or pointer.is_changed_by(self._written):
            return False
        return sum(each.is_lasting for each in self._cursors) < len(CURSORS) - _LEFT_IN_LOOPS

    def _through_lasting(self, access: Access) -> None:
        pointer, at, loop = access.pointer, access.displacement, self._loop or Loop()
        register = CURSORS[_LEFT_IN_LOOPS + sum(each.is_lasting for each in self._cursors)]
        stride = loop.step * pointer.scale if pointer.index == loop.counter else 0
        self.before += address_of(register, Pointer(pointer.base) if stride else pointer, at)
        self._cursors.append(cursor := _Cursor(register, pointer, at, is_lasting=True))
        if stride and accesses.can_step(access, stride):
            self._stepping(access, cursor, stride)
            return
        self._through(access, cursor)
        self._steps_at_end += [_offset(register, register, str(stride))] * bool(stride)

    # Cursors that are set where they are needed

    def _ahead(self, pointer: Pointer) -> Iterator[Access]:
        """The next accesses by this pointer, while its registers stay as they are."""
        later = self._steps[self._now + 1 : self._now + _LOOKAHEAD]
        acting = (step for step in later if not isinstance(step, Comment))
        for step in takewhile(lambda step: not pointer.is_changed_by(step.writes), acting):
            if isinstance(step, Access) and step.pointer == pointer:
                yield step

    def _through_new(self, access: Access) -> None:
        pointer = access.pointer
        unserved = [access, *(each for each in self._ahead(pointer) if not self._is_served(each))]
        sources = [each for each in self._cursors if each.pointer == pointer]

        def source_for(at: Displacement) -> tuple[int, _Cursor | None]:
            fresh = bool(pointer.index) + _cost(at.value), None
            near = ((_cost(at.value - each.at.value), each) for each in sources)
            return min([fresh, *near], key=lambda choice: choice[0])

        def saving(at: Displacement) -> int:
            served = sum(accesses.reaches(x, x.displacement.value - at.value) for x in unserved)
            return served - source_for(at)[0]

        own = access.displacement
        places = [_ZERO, own, own.plus(-own.offset), own.plus(64 * access.size)]
        at = max((x for x in places if accesses.reaches(access, own.value - x.value)), key=saving)
        halves = accesses.singles(access) if accesses.is_pair(access) else []
        if halves and self._is_cheaper_apart(halves, saving(at)):
            for half in halves:
                self._access(half)
            return
        _, source = source_for(at)
        cursor = _Cursor(self._take_register(), pointer, at)
        if source:
            self.lines.append(_offset(cursor.register, source.register, at.seen_from(source.at)))
        else:
            self._read |= {pointer.base, pointer.index}
            self.lines += address_of(cursor.register, pointer, at)
        self._cursors.append(cursor)
        self._through(access, cursor)

    def _is_served(self, access: Access) -> bool:
        direct = not access.pointer.index and accesses.reaches(access, access.displacement.value)
        return direct or self._cursor_for(access) is not None

    def _is_cheaper_apart(self, halves: list[Access], saving: int) -> bool:
        """With an index, single accesses need one addition too."""
        if all(map(self._is_served, halves)):
            return saving <= 0
        return saving < 0 and all(accesses.reaches(x, x.displacement.value) for x in halves)

    def _take_register(self) -> str:
        own = CURSORS[:_LEFT_IN_LOOPS] if self._loop else CURSORS
        held = [each for each in self._cursors if each.register in own]
        if len(held) < len(own):
            return next(x for x in own if all(each.register != x for each in held))
        self._cursors.remove(held[0])
        return held[0].register
