"""Ciphers and hashes."""
