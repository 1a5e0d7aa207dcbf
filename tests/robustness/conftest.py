from tests.cli.conftest import psobp
from tests.ui.conftest import kiln_file, themed, user

__all__ = ["kiln_file", "psobp", "themed", "user"]
