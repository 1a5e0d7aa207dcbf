"""Runs: training them, naming them, changing them and replacing them."""
