"""The Python API. Its names are those of the package: `fwgen.load`, and so on."""
