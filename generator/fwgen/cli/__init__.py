"""The command line. Commands import the heavy stages late, so that help and errors are quick."""
