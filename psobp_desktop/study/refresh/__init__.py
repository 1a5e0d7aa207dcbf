"""Carrying a study's work over to a newer or another table."""
