"""Auto for one target: a swarm chooses how the inputs are prepared, and BP trains a committee on them."""
