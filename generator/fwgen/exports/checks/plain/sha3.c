#include "sha3.h"

static uint64_t rotate(uint64_t lane, unsigned count) {
    return lane << (count % 64) | lane >> ((64 - count % 64) % 64);
}

static void theta(uint64_t a[5][5]) {
    uint64_t column[5];
    for (unsigned x = 0; x < 5; x++) {
        column[x] = a[0][x] ^ a[1][x] ^ a[2][x] ^ a[3][x] ^ a[4][x];
    }
    for (unsigned x = 0; x < 5; x++) {
        for (unsigned y = 0; y < 5; y++) {
            a[y][x] ^= column[(x + 4) % 5] ^ rotate(column[(x + 1) % 5], 1);
        }
    }
}

/* Pi moves each lane to the place that rho visits next. */
static void rho_and_pi(uint64_t a[5][5]) {
    unsigned x = 1;
    unsigned y = 0;
    uint64_t lane = a[y][x];
    for (unsigned t = 0; t < 24; t++) {
        const unsigned next_y = (2 * x + 3 * y) % 5;
        x = y;
        y = next_y;
        const uint64_t displaced = a[y][x];
        a[y][x] = rotate(lane, (t + 1) * (t + 2) / 2);
        lane = displaced;
    }
}

static void chi(uint64_t a[5][5]) {
    for (unsigned y = 0; y < 5; y++) {
        const uint64_t row[5] = {a[y][0], a[y][1], a[y][2], a[y][3], a[y][4]};
        for (unsigned x = 0; x < 5; x++) {
            a[y][x] ^= ~row[(x + 1) % 5] & row[(x + 2) % 5];
        }
    }
}

static void permute(sponge *s) {
    unsigned lfsr = 1; /* gives the bits of iota's constants */
    for (unsigned round = 0; round < 24; round++) {
        theta(s->lanes);
        rho_and_pi(s->lanes);
        chi(s->lanes);
        for (unsigned j = 0; j < 7; j++) {
            s->lanes[0][0] ^= (uint64_t)(lfsr & 1) << ((1U << j) - 1);
            lfsr = lfsr << 1 ^ (lfsr >> 7) * 0x171;
        }
    }
    s->used = 0;
}

static void add_byte(sponge *s, size_t at, uint8_t byte) {
    s->lanes[at / 40][at / 8 % 5] ^= (uint64_t)byte << (8 * (at % 8));
}

sponge start_sha3(size_t bits) {
    return (sponge){.rate = 200 - bits / 4, .suffix = 0x06};
}

sponge start_shake(void) {
    return (sponge){.rate = 136, .suffix = 0x1F};
}

void absorb(sponge *s, const uint8_t *in, size_t size) {
    for (size_t i = 0; i < size; i++) {
        add_byte(s, s->used++, in[i]);
        if (s->used == s->rate) {
            permute(s);
        }
    }
}

void squeeze(sponge *s, uint8_t *out, size_t size) {
    if (s->suffix != 0) {
        add_byte(s, s->used, s->suffix);
        add_byte(s, s->rate - 1, 0x80);
        s->suffix = 0;
        permute(s);
    }
    for (size_t i = 0; i < size; i++) {
        if (s->used == s->rate) {
            permute(s);
        }
        const size_t at = s->used++;
        out[i] = (uint8_t)(s->lanes[at / 40][at / 8 % 5] >> (8 * (at % 8)));
    }
}
