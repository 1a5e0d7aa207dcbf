"""Offline PSO-BP prediction models from Excel and CSV files."""

from pathlib import Path

__version__ = "0.1.0"

APP_NAME = "PSO-BP Desktop"
RESOURCES = Path(__file__).parent / "resources"
