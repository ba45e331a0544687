"""AES-256 as FIPS 197 describes it, sharing nothing with the generator."""


def double(byte):
    return (byte << 1 ^ (0x1B if byte & 0x80 else 0)) & 0xFF


def make_sbox():
    powers = [1]
    while len(powers) < 255:
        powers.append(powers[-1] ^ double(powers[-1]))
    inverses = {0: 0} | {power: powers[-i] for i, power in enumerate(powers)}
    return [
        0x63 ^ sum((inverses[x] & (0xF1F1 << i >> 8)).bit_count() % 2 << i for i in range(8))
        for x in range(256)
    ]


SBOX = make_sbox()


def xor(a, b):
    return [x ^ y for x, y in zip(a, b, strict=True)]


def round_keys(key):
    words = [list(key[at : at + 4]) for at in range(0, 32, 4)]
    for i in range(8, 60):
        word = words[-1]
        if i % 4 == 0:
            word = [SBOX[byte] for byte in word]
        if i % 8 == 0:
            word = xor(word[1:] + word[:1], [1 << i // 8 - 1, 0, 0, 0])
        words.append(xor(words[-8], word))
    return [[byte for word in words[at : at + 4] for byte in word] for at in range(0, 60, 4)]


def mix(c):
    return [double(c[i] ^ c[i - 3]) ^ c[i - 3] ^ c[i - 2] ^ c[i - 1] for i in range(4)]


def encrypt(keys, block):
    state = xor(block, keys[0])
    for key in keys[1:]:
        state = [SBOX[state[5 * at % 16]] for at in range(16)]
        if key is not keys[-1]:
            state = [byte for at in range(0, 16, 4) for byte in mix(state[at : at + 4])]
        state = xor(state, key)
    return bytes(state)


def stream(key, size, order="little"):
    keys = round_keys(key)
    return b"".join(encrypt(keys, i.to_bytes(16, order)) for i in range(-(-size // 16)))[:size]
