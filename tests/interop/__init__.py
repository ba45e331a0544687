"""Checks against other implementations, which are only linked and called."""
