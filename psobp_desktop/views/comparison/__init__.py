"""What is shown of a comparison of methods."""
