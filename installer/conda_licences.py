"""Gather the licences of the DLLs in a conda environment into its folder `licences`, for the bundle."""

import json
import sys
from pathlib import Path

# Python's licence is gathered anyway, SQLite is in the public domain, and the rest are never shipped.
SKIPPED = {"python", "libsqlite", "tk", "ucrt", "vcomp14"}

prefix = Path(sys.argv[1])
(prefix / "licences").mkdir()
for record in prefix.glob("conda-meta/*.json"):
    package = json.loads(record.read_bytes())
    if package["name"] not in SKIPPED and any(name.endswith(".dll") for name in package["files"]):
        folder = Path(package["extracted_package_dir"], "info", "licenses")
        texts = [
            path.read_bytes()
            for path in folder.rglob("*")
            if path.is_file() and path.suffix.lower() != ".rtf"
        ]
        (prefix / "licences" / f"{package['name']} {package['version']}.txt").write_bytes(b"\n\n".join(texts))
