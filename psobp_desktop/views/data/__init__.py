"""What is shown of a table before training."""
