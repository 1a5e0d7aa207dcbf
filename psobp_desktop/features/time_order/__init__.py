"""Rows in the order of time: their steps, their past and their future."""
