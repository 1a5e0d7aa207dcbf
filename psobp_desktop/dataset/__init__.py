"""Column roles, splits and scaling. Whatever is fitted is fitted without the test rows."""
