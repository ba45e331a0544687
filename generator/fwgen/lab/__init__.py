"""Builds bundles and runs them: to test, time and tune them, and to look for leaks."""
