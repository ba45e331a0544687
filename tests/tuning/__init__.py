"""fwgen bench, fwgen tune and the Python API. No test asserts a time."""
