"""x86-64 with AVX2 or AVX-512, as intrinsics and GNU assembly, which runtime/*.py can encode."""
