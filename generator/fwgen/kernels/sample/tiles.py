"""From secret indices to a bit string, on a target that cannot look bytes up in a vector."""

from fwgen.ir.builder import Builder, Out
from fwgen.ir.span import Span
from fwgen.kernels.sample.lists import ENTRY, counting_lanes, entry
from fwgen.kernels.vectors import Vectors, equal_lanes, repeat_word, total
from fwgen.kernels.words import is_zero, mask_of, shift_by_secret

TILE = 8  # vectors of the string that are summed together
_GROUP = 4  # indices
_AT_ONCE = 4  # vectors of a tile in a loop's body


def by_tiles(count: int, k: Builder, string: Span, indices: Span) -> None:
    """An index is drawn once into a tile of its own, which one mask then adds to the right tile of
    the string. The string is whole tiles, and the list goes on with entries that lie in none."""
    size, tile_size = k.target.vector_size, TILE * k.target.vector_size
    drawn = k.scratch("drawn", _GROUP * tile_size)
    with k.loop("first", count, _GROUP) as first:
        group = indices.part(first, _GROUP * ENTRY, ENTRY)
        contract = f"Draw each of {_GROUP} indices as the one bit of a tile."
        k.subroutine("draw_in_tiles", contract, _draw, drawn=Out(drawn), indices=group)
        k.note("Add those to every tile, masked unless it is theirs.")
        homes = [(entry(group, i) >> 3 & -tile_size).named("home") for i in range(_GROUP)]
        with k.loop("at", string.size, tile_size) as at:
            masks = [
                repeat_word(mask_of(is_zero(home ^ at)), 32).named("is_home") for home in homes
            ]
            with k.loop("within", tile_size, _AT_ONCE * size) as within:
                own = Vectors(drawn.part(within, drawn.size - tile_size + _AT_ONCE * size), size)
                bits = Vectors(string.part(at + within, _AT_ONCE * size), size)
                for i in range(_AT_ONCE):
                    bits[i] ^= total(own[n * TILE + i].view(32) & masks[n] for n in range(_GROUP))


def _draw(k: Builder, drawn: Span, indices: Span) -> None:
    size = k.target.vector_size
    lanes, tile_size = size // ENTRY, TILE * size
    with k.loop("member", _GROUP) as member:
        index, own = entry(indices, member), drawn.part(member * tile_size, tile_size)
        bit = repeat_word(shift_by_secret(k.number(1), index & 31, left=True), 32).named("bit")
        distance = repeat_word(index >> 5 & TILE * lanes - 1, 32) - counting_lanes(k)
        for i in range(TILE):
            own.store(i * size, equal_lanes(distance, k.splat(i * lanes, size, 32)) & bit)
