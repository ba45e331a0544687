"""Checks of what compilers, assemblers and linkers make of a bundle."""
