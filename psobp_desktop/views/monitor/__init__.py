"""What is shown of a monitor and its log."""
