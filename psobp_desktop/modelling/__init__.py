"""Methods, the model and its file, and the figures that judge it."""
