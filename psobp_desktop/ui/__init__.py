"""The window. Nothing else knows widgets."""
