"""Cells -> typed columns."""
