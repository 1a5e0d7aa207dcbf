"""A soft sensor's log, and the dynamics of its inputs."""
