"""Decoding failure rates by simulation. docs/failure-rates.md is the manual."""
