import ctypes
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from bench import options
from bench.builds import generate
from bench.tables import KEM_OPERATIONS, Table, pivot, whole
from bench.timing import print_conditions, require_functions, steady_ticks
from fwgen.lab.bench.inputs import Inputs
from fwgen.lab.calls import Call
from fwgen.lab.library import LoadedBundle, load_shared
from fwgen.lab.timer import Entrant

_SYMBOLS = {
    "poly_mul": "vect_mul",
    "keypair": "crypto_kem_keypair",
    "encaps": "crypto_kem_enc",
    "decaps": "crypto_kem_dec",
}
_TITLES = {"poly_mul": "Product", **KEM_OPERATIONS}


class Peer(LoadedBundle):
    """A library with the HQC team's names, called as if it were the bundle `like`."""

    def __init__(self, path: Path, like: LoadedBundle) -> None:
        self.name, self._like, self._own = path.stem, like, load_shared(path)
        functions = [
            {**entry, "arguments": [*map(_padded, entry["arguments"])]}
            for name, entry in like.functions.items()
            if name in _SYMBOLS and hasattr(self._own, _SYMBOLS[name])
        ]
        if not functions:
            raise click.UsageError(f"{path} exports none of {', '.join(_SYMBOLS.values())}.")
        super().__init__(path, {**like.manifest, "functions": functions})

    def address(self, name: str) -> int:
        if name not in _SYMBOLS:
            return self._like.address(name)
        return ctypes.cast(self._own[_SYMBOLS[name]], ctypes.c_void_p).value or 0


def _padded(argument: dict[str, Any]) -> dict[str, Any]:
    """Peers read zeros beyond an element."""
    return argument | {"size": 2 * argument["size"]} if argument["type"] == "poly" else argument


@click.command("hqc-peers")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@options.targets
@options.rounds(101)
@options.cflags
def hqc_peers(folder: Path, targets: list[str], rounds: int, cflags: str) -> Iterator[Table]:
    """Time HQC beside other implementations, which you have built as shared libraries.

    FOLDER/PRESET/TARGET/NAME.so is a peer for that preset and target. It exports vect_mul, or
    crypto_kem_keypair, crypto_kem_enc and crypto_kem_dec with a cheap generator, or all four.
    """
    schemes = sorted({path.parts[-3] for path in folder.glob("*/*/*.so")})
    if not schemes:
        raise click.UsageError(f"{folder} has no peer. Put one at PRESET/TARGET/NAME.so there.")
    print_conditions(cflags, rounds)
    cells, details = [], []
    for scheme in schemes:
        ours = Inputs(generate(scheme, targets).library(cflags))
        require_functions(scheme, ours.functions, _SYMBOLS)
        for target in targets:
            files = sorted((folder / scheme / target).glob("*.so"))
            peers = {file.stem: Inputs(Peer(file, ours.library)) for file in files}
            for label, theirs in peers.items():
                _require_agreement(f"{label} for {scheme}", ours, theirs, target)
            row = f"`{target}`", f"`{scheme}`"
            for name in _SYMBOLS:
                sides = {label: each for label, each in peers.items() if name in each.functions}
                if not sides:
                    continue
                entrants = {
                    k: Entrant(target, v.cases(name)) for k, v in {"": ours, **sides}.items()
                }
                own = (ticks := steady_ticks(entrants, rounds)).pop("")
                details += [[*row, name, *whole(own, time), k] for k, time in ticks.items()]
                best = min(ticks, key=ticks.__getitem__)
                cells.append((row, _TITLES[name], f"{ticks[best] / own:.2f} ({best})"))
    cells.sort(key=lambda cell: targets.index(cell[0][0].strip("`")))
    yield Table("Ticks", ["Target", "Scheme", "Function", "Ours", "Theirs", "Peer"], details)
    yield pivot("The best peer's time over ours", ["Target", "Scheme"], cells)


def _require_agreement(label: str, ours: Inputs, theirs: Inputs, target: str) -> None:
    """Each side has its own generator, so each must open what the other sent."""

    def opens(sender: Inputs, receiver: Inputs) -> bool:
        keys = sender.call("keypair").run()
        sent = Call(sender.functions["encaps"], keys | {"rng": bytes}).run()
        return Call(receiver.functions["decaps"], keys | sent).run()["ss"] == sent["ss"]

    if "poly_mul" in theirs.functions:
        products = [side.answer("poly_mul", target, 0) for side in (ours, theirs)]
        if products[0] != products[1]:
            raise click.ClickException(f"the product of {label} differs from ours")
    if "decaps" in theirs.functions and not (opens(ours, theirs) and opens(theirs, ours)):
        raise click.ClickException(f"{label} gets another secret. Is it of another revision?")
