"""Read and validate the user's parameters. The entry point is `load.load_scheme`."""
