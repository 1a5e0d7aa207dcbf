"""The entrants of a comparison: methods, each perhaps with settings of its own.

An entrant is its name, such as "pso-bp" or "bp:hidden=8-4:trainer=br", in plans, results and files alike.
"""

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.evaluation.by_step import NAIVE_LABELS
from psobp_desktop.learners.methods import METHODS
from psobp_desktop.learners.settings import Setting, Settings, changed, declared

METHOD_LABELS = {name: method.label for name, method in METHODS.items()} | NAIVE_LABELS

# These shape the splits, which a paired test needs to be the same for all; or Compare does not use them.
_SHARED = frozenset({"test_share", "seed", "order", "find_batches", "validation_share", "plc_kb"})


def method_of(entrant: str) -> str:
    return entrant.partition(":")[0]


def own_settings(entrant: str) -> dict[str, str]:
    """The entrant's own settings, as `--set` takes them."""
    pairs = (entry.partition("=") for entry in entrant.split(":")[1:])
    return {name.strip().replace("-", "_"): typed for name, _sign, typed in pairs}


def free_settings() -> list[Setting]:
    """The settings in which entrants may differ, with the method first."""
    return [item for name, item in declared().items() if name not in _SHARED]


def settings_of(entrant: str, shared: Settings) -> Settings:
    """The settings that the entrant is fitted with."""
    return changed(shared, own_settings(entrant) | {"method": method_of(entrant)})


def entrant_for(settings: Settings, shared: Settings) -> str:
    """The entrant that has these settings, in a comparison whose others have the `shared` ones."""
    _method, *others = free_settings()
    own = (item for item in others if item.applies(settings) and item.value(settings) != item.value(shared))
    return ":".join([settings.method, *(f"{item.name}={_typed(item, settings)}" for item in own)])


def entrant_label(entrant: str) -> Text:
    """The entrant's name for people, such as "BP (Hidden units 8-4, Bayesian regularisation)"."""
    method, own = METHOD_LABELS[method_of(entrant)], own_settings(entrant)
    if not own:
        return method
    settings, parts = settings_of(entrant, Settings()), []
    for item in map(declared().__getitem__, own):
        value = _typed(item, settings) if isinstance(item.value(settings), tuple) else item.shown(settings)
        parts.append(
            value if item.name == "trainer" else text("{setting} {value}", setting=item.label, value=value)
        )
    return text("{method} ({settings})", method=method, settings=listing(parts, most=100))


def check_entrant(entrant: str) -> None:
    """Refuse a name that spells no entrant."""
    method, own = method_of(entrant), own_settings(entrant)
    if method not in (METHODS if own else METHOD_LABELS):
        raise UserError(
            text(
                "There is no method {name}. The methods are: {names}.",
                name=method,
                names=listing(METHODS, most=100),
            )
        )
    if shared := sorted(own.keys() & {"method", *_SHARED}):
        raise UserError(text("{name} cannot differ between the methods of a comparison.", name=shared[0]))
    changed(Settings(), own)


def check_effect(entrant: str, shared: Settings) -> None:
    """Refuse an own setting that would change nothing, and so give a result a false name."""
    for name in own_settings(entrant):
        if not declared()[name].applies(settings_of(entrant, shared)):
            raise UserError(
                text("The setting {name} has no effect on {entrant}.", name=name, entrant=entrant)
            )


def _typed(item: Setting, settings: Settings) -> str:
    return item.typed(settings).replace(",", "-")
