"""Offline PSO-BP prediction models from Excel and CSV files."""

from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "0.2.0"

APP_NAME = "PSO-BP Desktop"

# The wheel and the bundles hold them inside the package; a checkout, beside it.
_PACKAGE = Path(__file__).parent
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"

__all__ = ["TrainedModel", "UserError", "load", "read_table", "train"]


def __getattr__(name: str) -> Any:
    """The Python interface, which is loaded on first use: it brings pandas, and every start imports this."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("psobp_desktop.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
