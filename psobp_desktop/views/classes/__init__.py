"""What is shown of a run whose target is a category."""
