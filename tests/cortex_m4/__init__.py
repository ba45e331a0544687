"""Checks of the cortex-m4 target, on an emulated processor."""
