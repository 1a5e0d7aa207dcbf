"""Widgets that several tabs use. They know nothing of the workspace."""
