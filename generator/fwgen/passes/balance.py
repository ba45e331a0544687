"""Adds registers to a netlist until the operands of each gate belong to the same word."""

from dataclasses import replace

from fwgen.ir.netlist import Net, Netlist


def balance(netlist: Netlist, final: str) -> Netlist:
    """What leads to the output `final` runs as late as it can, so that no input is read early
    only to be stored. The rest runs as soon as it can."""
    latest = _latest_lags(netlist, final)
    lags: dict[Net, int] = {}
    next_beat: dict[Net, Net] = {}

    def delayed(net: Net, lag: int) -> Net:
        while lags[net] < lag:
            if net not in next_beat:
                if net.op == "not":  # so that it can join the gate that uses it
                    next_beat[net] = ~delayed(net.args[0], lags[net] + 1)
                else:
                    stem = _stem(net).removesuffix(f"_at{lags[net]}")
                    next_beat[net] = net.registered(f"{stem}_at{lags[net] + 1}")
                lags[next_beat[net]] = lags[net] + 1
            net = next_beat[net]
        return net

    def place(net: Net, args: list[Net]) -> Net:
        beats = net.op == "register"
        lag = latest[net] - beats if net in latest else max(lags[arg] for arg in args)
        placed = net.on(*(delayed(arg, lag) for arg in args))
        lags[placed] = lag + beats
        return placed

    return replace(netlist.rewritten(place), lags=lags)


def _stem(net: Net) -> str:
    return net.name or net.port or f"{_stem(net.args[-1])}_{net.op}"


def _latest_lags(netlist: Netlist, final: str) -> dict[Net, int]:
    lead = dict.fromkeys(netlist.outputs[final], 0)  # the most registers from a net to the output
    for net in reversed(list(netlist.nets())):
        for arg in net.args if net in lead else ():
            lead[arg] = max(lead.get(arg, 0), lead[net] + (net.op == "register"))
    longest = max(lead.values())
    return {net: longest - beats for net, beats in lead.items()}
