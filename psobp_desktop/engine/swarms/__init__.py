"""Population searches. Each is a module with a `KIND`, named below; the caller scores the positions."""

from importlib import import_module

from psobp_desktop.engine.swarms.population import SwarmKind

SWARMS: dict[str, SwarmKind] = {
    name: import_module(f"{__name__}.{name.replace('-', '_')}").KIND
    for name in ("pso", "ipso", "ga-pso", "bsa", "ga", "de")
}
