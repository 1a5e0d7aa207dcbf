"""The rows that a finished model is given: read from a file, typed or pasted."""
