"""The reports on new rows: their predictions, and the health check."""
