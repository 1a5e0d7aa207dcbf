"""What the user's choices do to a recipe, in the window, on the command line and in Python alike."""
