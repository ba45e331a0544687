"""Builds bundles and runs them: to test, time and tune them, and to look for leaks.

Each command has a package. `cortex_m4` and the loose modules are what they share.
"""
