"""The decoders of BIKE v5.1's own parameter sets. No formula gives their coefficients."""

from dataclasses import replace
from decimal import Decimal

from fwgen.params.decoder import Decoder
from fwgen.params.decoder_table import default_decoder

BIKE_ITERATIONS = 5

_BASE_AND_SLOPE = {  # by r, d and t
    (12323, 71, 134): ("13.53", "0.0069722"),
    (24659, 103, 199): ("15.2588", "0.005265"),
    (40973, 137, 264): ("17.8785", "0.00402312"),
}


def published_line(r: int, d: int, t: int) -> tuple[Decimal, Decimal] | None:
    line = _BASE_AND_SLOPE.get((r, d, t))
    return line and (Decimal(line[0]), Decimal(line[1]))


def is_published(r: int, d: int, t: int, decoder: Decoder) -> bool:
    if (line := published_line(r, d, t)) is None:
        return False
    bike = replace(
        default_decoder(d),
        iterations=BIKE_ITERATIONS,
        threshold_base=line[0],
        threshold_slope=line[1],
    )
    return decoder.answers == bike.answers
