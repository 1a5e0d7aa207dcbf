"""Where in a grid the names and the data stand."""
