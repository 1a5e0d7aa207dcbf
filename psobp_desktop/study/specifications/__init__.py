"""What the user requires of a target: limits, tolerances, and decisions between classes."""
