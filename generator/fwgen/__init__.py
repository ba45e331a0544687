"""fwgen: a code generator for post-quantum cryptography."""

__version__ = "0.1.0"
