"""Arithmetic modulo x^r + 1 on Python integers, as plainly as it can be said."""


def multiply(a, b, r):
    product = 0
    for i in range(a.bit_length()):
        if a >> i & 1:
            product ^= b << i
    return (product ^ product >> r) & (1 << r) - 1


def square_k_times(a, k, r):
    step, result = pow(2, k, r), 0
    for i in range(r):
        result ^= (a >> i & 1) << i * step % r
    return result


def is_invertible(a, r):
    b = 1 << r | 1
    while a:
        while b.bit_length() >= a.bit_length():
            b ^= a << b.bit_length() - a.bit_length()
        a, b = b, a
    return b == 1
