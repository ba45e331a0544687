"""AArch64 with NEON and its cryptographic extensions, as intrinsics and GNU assembly."""
