"""Dealing rows into training, validation and test, with related rows kept together."""
