"""x86-64 with AVX2 or AVX-512, as GNU assembly and intrinsics. runtime/*.py encode it with PeachPy."""
