"""The algorithms, each written once against the IR's builder."""
