"""What if: the prediction along each input, and over any two."""
