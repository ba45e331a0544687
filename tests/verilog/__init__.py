"""Checks of the verilog target, in simulation."""
