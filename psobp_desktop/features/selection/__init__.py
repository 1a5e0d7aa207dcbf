"""The rows and columns that a model is made from, and how they are found."""
