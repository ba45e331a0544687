"""Masks a netlist. The gadgets are the software's, with the registers that stop glitches."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from itertools import combinations
from operator import xor

from fwgen.ir.netlist import COINS, MASKS, Net, Netlist
from fwgen.passes.mask.formulas import hpc2_terms, refreshed

Shares = tuple[Net, ...]  # just one, if the value is public


def mask_netlist(circuit: Netlist, order: int) -> Netlist:
    masker = _Masker(order + 1)
    done: dict[Net, Shares] = {}
    depth: dict[Net, int] = {}
    for net in circuit.nets():
        depth[net] = max((depth[arg] for arg in net.args), default=0) + (net.op == "and")
        # HPC2 needs its second operand a beat before its first, so the later one goes first.
        args = sorted(net.args, key=lambda arg: -depth[arg]) if net.op == "and" else net.args
        done[net] = masker.shares_of(net, [done[arg] for arg in args])
    return Netlist({name: done[net] for name, (net,) in circuit.outputs.items()}, order + 1)


class _Masker:
    def __init__(self, shares: int) -> None:
        self.shares, self.mask_bits, self.products = shares, 0, 0

    def shares_of(self, net: Net, args: list[Shares]) -> Shares:
        secrets = sum(len(arg) > 1 for arg in args)
        if net.op == "open":
            return (self._open(net.name, args[0]) if secrets else args[0][0],)
        if self.shares == 1 or not (secrets or net.port == COINS):
            return (net.on(*(arg[0] for arg in args)),)
        if net.op == "and" and secrets == 2:
            return self._product(net.name, *args)
        if net.op == "not":
            return (_share(net, 0, args), *args[0][1:])
        if net.op in ("xor", "join") and secrets < len(args):
            raise ValueError(f"{net.name or net.op} would put a public value in every share")
        return tuple(self._coin(net, i) if net.port else _share(net, i, args) for i in self._all)

    @property
    def _all(self) -> range:
        return range(self.shares)

    def _coin(self, net: Net, i: int) -> Net:
        start = net.start * self.shares + i * net.width
        return replace(net, name=f"{net.name}_s{i}", start=start)

    def _fresh_masks(self, gadget: str, width: int) -> Callable[[int, int], Net]:
        masks = {}
        for i, j in combinations(self._all, 2):
            name = f"{gadget}_mask{i}_{j}"
            masks[i, j] = masks[j, i] = Net("input", width, (), name, MASKS, self.mask_bits)
            self.mask_bits += width
        return lambda i, j: masks[i, j]

    def _product(self, name: str, a: Shares, b: Shares) -> Shares:
        self.products += 1
        gadget = f"and{self.products}"
        mask = self._fresh_masks(gadget, a[0].width)

        def share(i: int) -> Net:
            stem, others = f"{gadget}_s{i}", [j for j in self._all if j != i]
            own_term, cross_terms = hpc2_terms(
                i,
                self.shares,
                Net("enabler", a[i].width, (a[i],), f"{stem}_factor"),
                b.__getitem__,
                mask,
                lambda blinded, j: blinded.registered(f"{stem}_blinded{j}"),
            )
            terms = []
            for j, (product, correction) in zip(others, cross_terms, strict=True):
                # The own term needs no register to itself. Two masks may never share one.
                with_own = own_term ^ correction if j == others[0] else correction
                terms.append(product.registered(f"{stem}_product{j}"))
                terms.append(with_own.registered(f"{stem}_correction{j}"))
            return reduce(xor, terms).named(f"{name or gadget}_s{i}")

        return tuple(map(share, self._all))

    def _open(self, name: str, secret: Shares) -> Net:
        mask = self._fresh_masks(name, secret[0].width)
        fresh = (
            refreshed(i, self.shares, secret[i], mask).registered(f"{name}_s{i}") for i in self._all
        )
        return reduce(xor, fresh).named(name)


def _share(net: Net, i: int, args: list[Shares]) -> Net:
    return net.on(*(arg[i % len(arg)] for arg in args)).named(net.name and f"{net.name}_s{i}")
