"""What each column is for, and what is noticed in the columns."""
