"""Checks a masked netlist by its wiring alone. No name counts, and no gadget is marked as one.

Shares of different index may meet in two ways only, where [ ] is a register:

    HPC2       the XOR, over all j but i, of [a_i and [b_j xor r_ij]] and [a_i' and r_ij]
    opening    the XOR, over all i, of [x_i xor each r_ij]
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations

from fwgen.ir.netlist import COINS, MASKS, Net, Netlist


class StructureError(Exception):
    """A fault in the generator: the netlist must not be written."""


def check_structure(netlist: Netlist) -> None:
    check_beats(netlist)
    check_random_ports(netlist)
    if netlist.shares > 1:
        check_shares(netlist)


def check_beats(netlist: Netlist) -> None:
    """A random bit that reached a gate in two different beats would serve two words."""
    lags: dict[Net, int] = {}
    for net in netlist.nets():
        found = {lags[arg] for arg in net.args} or {netlist.lags[net]}
        if len(found) > 1:
            raise StructureError(f"{_described(net)} joins the stages {sorted(found)}")
        lags[net] = found.pop() + (net.op == "register")
    for port, nets in netlist.outputs.items():
        if any(lags[net] != netlist.lags[nets[0]] for net in nets):
            raise StructureError(f"the output {port} is not at its stage")


def check_random_ports(netlist: Netlist) -> None:
    for port in (COINS, MASKS):
        end = 0
        for net in netlist.inputs(port):
            if net.start != end:
                raise StructureError(f"bit {min(net.start, end)} of {port} is not read just once")
            end += net.width


@dataclass(frozen=True)
class _Public:
    pass


@dataclass(frozen=True)
class _Share:
    index: int


@dataclass(frozen=True)
class _Mask:
    source: Net


@dataclass(frozen=True)
class _Blinded:
    """One share, plus masks. It is settled once a register has stopped its glitches."""

    index: int
    masks: frozenset[Net]
    settled: bool = False


@dataclass(frozen=True)
class _Terms:
    """Part of one share of an HPC2 product."""

    index: int
    products: frozenset[tuple[Net, int]] = frozenset()  # each mask, and the share that it blinds
    corrections: frozenset[Net] = frozenset()
    settled: bool = False


@dataclass(frozen=True)
class _Opening:
    indices: frozenset[int]
    masks: frozenset[Net]  # those that have not cancelled yet


_Content = _Public | _Share | _Mask | _Blinded | _Terms | _Opening


def check_shares(netlist: Netlist) -> None:
    reader = _Reader(netlist.shares)
    contents: dict[Net, _Content] = {}
    for net in netlist.nets():
        content = reader.content(net, [contents[arg] for arg in net.args])
        if content is None:
            raise StructureError(f"{_described(net)} lets shares meet outside a gadget's registers")
        contents[net] = content
    for port, nets in netlist.outputs.items():
        found = [contents[net] for net in nets]
        if found not in ([_Public()], [_Share(i) for i in range(netlist.shares)]):
            raise StructureError(f"the output {port} is neither public nor a sharing")
    allowed = [
        sorted((role, i) for role in ("blinds", *roles) for i in pair)
        for pair in combinations(range(netlist.shares), 2)
        for roles in (("multiplies", "corrects"), ("opens",))
    ]
    for mask, uses in reader.uses.items():
        if sorted(uses) not in allowed:
            raise StructureError(f"{_described(mask)} does not serve one pair of shares, once")


class _Reader:
    """Finds what a net holds from what its operands hold. None stands for a forbidden mixture."""

    def __init__(self, shares: int) -> None:
        self.shares = shares
        self.uses: dict[Net, list[tuple[str, int]]] = defaultdict(list)

    def content(self, net: Net, args: list[_Content]) -> _Content | None:
        if net.port == COINS:
            return _Share(net.start // net.width % self.shares)
        if net.port == MASKS:
            return _Mask(net)
        if net.op == "register":
            [held] = args
            return replace(held, settled=True) if isinstance(held, _Blinded | _Terms) else held
        secrets = set(args) - {_Public()}
        if len(secrets) <= 1 and all(isinstance(each, _Share) for each in secrets):
            return secrets.pop() if secrets else _Public()
        if net.op not in ("xor", "and"):
            return None
        rule = self._sum if net.op == "xor" else self._product
        return rule(args[0], args[1]) or rule(args[1], args[0])

    def _product(self, x: _Content, y: _Content) -> _Content | None:
        match x, y:
            case _Share(i), _Blinded(j, masks, True) if i != j and len(masks) == 1:
                [mask] = masks
                self.uses[mask].append(("multiplies", i))
                return _Terms(i, products=frozenset({(mask, j)}))
            case _Share(i), _Mask(mask):
                self.uses[mask].append(("corrects", i))
                return _Terms(i, corrections=frozenset({mask}))
        return None

    def _sum(self, x: _Content, y: _Content) -> _Content | None:
        match x, y:
            case _Share(i) | _Blinded(i, _, False), _Mask(mask):
                self.uses[mask].append(("blinds", i))
                return _Blinded(i, (x.masks if isinstance(x, _Blinded) else frozenset()) | {mask})
            case _Share(i), _Terms(j, products, _, False) if i == j and not products:
                return y
            case _Terms(settled=True) as x, _Terms(settled=True) as y if x.index == y.index:
                return self._gathered(x, y)
            case _Blinded() | _Opening(), _Blinded():
                return self._opened(self._as_opening(x), self._as_opening(y))
        return None

    def _gathered(self, x: _Terms, y: _Terms) -> _Content | None:
        if x.products & y.products or x.corrections & y.corrections:
            return None
        both = _Terms(x.index, x.products | y.products, x.corrections | y.corrections, True)
        others = sorted(j for _, j in both.products)
        is_whole = others == [j for j in range(self.shares) if j != x.index]
        if is_whole and both.corrections == {mask for mask, _ in both.products}:
            return _Share(x.index)
        return both

    def _as_opening(self, x: _Content) -> _Opening | None:
        if isinstance(x, _Blinded) and x.settled and len(x.masks) == self.shares - 1:
            for mask in x.masks:
                self.uses[mask].append(("opens", x.index))
            return _Opening(frozenset({x.index}), x.masks)
        return x if isinstance(x, _Opening) else None

    def _opened(self, x: _Opening | None, y: _Opening | None) -> _Content | None:
        if not (x and y) or x.indices & y.indices:
            return None
        both = _Opening(x.indices | y.indices, x.masks ^ y.masks)
        return _Public() if len(both.indices) == self.shares and not both.masks else both


def _described(net: Net) -> str:
    operands = ", ".join(arg.name or arg.op for arg in net.args)
    return net.name or f"{net.op}({operands})"
