"""Render a plan as files, and write them to a folder."""
