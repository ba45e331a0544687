"""The options that the benchmark commands share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from building import TARGETS, Bundle, generate_preset

LEVELS = ("1", "3", "5")


def parser_for(
    description: str | None, *, rounds: int, targets: Sequence[str] = TARGETS
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--target", nargs="+", choices=targets, default=list(targets), help="default: all"
    )
    parser.add_argument("--rounds", type=count, default=rounds, help="default: %(default)s")
    parser.add_argument(
        "--cflags", default="-O2", help="for the bundles, as in --cflags='-O2 -DFW_NO_ASM'"
    )
    return parser


def add_levels_or_bundles(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runs", type=count, default=1, help="of each table; default: 1")
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "--level", nargs="+", choices=LEVELS, default=LEVELS, help="BIKE levels; default: all"
    )
    what.add_argument(
        "--bundle",
        nargs="+",
        type=bundle_in,
        metavar="DIR",
        help="bundles in place of the presets; those of one size are timed side by side",
    )


def chosen_bundles(arguments: argparse.Namespace) -> list[Bundle]:
    return arguments.bundle or [
        generate_preset(f"bike-l{level}", targets=arguments.target) for level in arguments.level
    ]


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def bundle_in(text: str) -> Bundle:
    folder = Path(text).resolve()
    if not (folder / "manifest.json").is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a bundle: it has no manifest.json")
    return Bundle(folder.name, folder)
