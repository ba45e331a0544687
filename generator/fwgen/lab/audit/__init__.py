"""Checks on a bundle's object code that its secrets steer no branch, address or division."""
