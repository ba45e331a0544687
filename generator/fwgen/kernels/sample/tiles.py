"""From secret indices to a bit string, on a target that cannot look bytes up in a vector."""

from fwgen.ir.builder import Builder
from fwgen.ir.span import Span
from fwgen.kernels.sample.lists import ENTRY, counting_lanes, entry
from fwgen.kernels.vectors import Vectors, equal_lanes, repeat_word, total
from fwgen.kernels.words import is_zero, mask_of, shift_by_secret

TILE = 8  # vectors of the string that are summed together
_GROUP = 4  # indices


def by_tiles(count: int, k: Builder, string: Span, indices: Span) -> None:
    """An index is drawn once into a tile of its own, which one mask then adds to the right tile of
    the string. The string is whole tiles, and the list goes on with entries that lie in none."""
    size = k.target.vector_size
    lanes, tile_size = size // ENTRY, TILE * size
    drawn = Vectors(k.scratch("drawn", _GROUP * tile_size), size)
    with k.loop("first", count, _GROUP) as first:
        group = indices.part(first, _GROUP * ENTRY, ENTRY)
        k.note(f"Draw each of {_GROUP} indices as the one bit of a tile.")
        with k.loop("member", _GROUP) as member:
            index, own = entry(group, member), drawn.span.part(member * tile_size, tile_size)
            bit = repeat_word(shift_by_secret(k.number(1), index & 31, left=True), 32)
            distance = repeat_word(index >> 5 & TILE * lanes - 1, 32) - counting_lanes(k)
            for i in range(TILE):
                own.store(i * size, equal_lanes(distance, k.splat(i * lanes, size, 32)) & bit)
        k.note("Add those to every tile, masked unless it is theirs.")
        homes = [(entry(group, i) >> 3 & -tile_size).named("home") for i in range(_GROUP)]
        with k.loop("at", string.size, tile_size) as at:
            tile = Vectors(string.part(at, tile_size), size)
            masks = [repeat_word(mask_of(is_zero(home ^ at)), 32) for home in homes]
            for i in range(TILE):
                tile[i] ^= total(
                    drawn[n * TILE + i].view(32) & mask for n, mask in enumerate(masks)
                )
