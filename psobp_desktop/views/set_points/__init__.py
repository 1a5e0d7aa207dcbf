"""What is shown of set points, fronts and next trials."""
