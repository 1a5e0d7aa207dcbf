"""The parts of the workspace. They hold no widgets."""
