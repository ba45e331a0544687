"""Runs masked bundles on an emulated Cortex-M4, to count their cycles and look for leaks."""
