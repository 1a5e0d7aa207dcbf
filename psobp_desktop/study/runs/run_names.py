"""Names that say how runs differ from one another."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from psobp_desktop.core.language import Text, listing, text
from psobp_desktop.core.numerals import plain
from psobp_desktop.features.columns.roles import ROLE_LABELS, Role, named
from psobp_desktop.features.steps import typed_lags
from psobp_desktop.learners.settings import Settings, declared
from psobp_desktop.study.runs.run import Run

_IN_THE_TITLE = ("method", "hidden")
_MOST_COLUMNS = 3

Trait = Text | str


def telling_names(runs: Sequence[Run]) -> list[Text]:
    """A different name for each of `runs` (the oldest first): its title, and what not all of them share."""
    traits: list[list[Trait]] = [[run.title] for run in runs]
    for tell in (_targets, _preparation, _source, _row_count):
        for own, unshared in zip(traits, _unshared(runs, tell), strict=True):
            own += unshared
    for own, inputs, settings in zip(traits, _inputs(runs), _settings(runs), strict=True):
        own += [*inputs, *settings]
    return _told_apart(runs, [_joined(own) for own in traits])


def _unshared(runs: Sequence[Run], tell: Callable[[Run], Iterator[Trait]]) -> list[list[Trait]]:
    told = [list(dict.fromkeys(tell(run))) for run in runs]
    counts = Counter(trait for traits in told for trait in traits)
    return [[trait for trait in traits if counts[trait] < len(runs)] for traits in told]


def _targets(run: Run) -> Iterator[Trait]:
    yield text("for {names}", names=listing(named(run.recipe.roles, Role.TARGET), _MOST_COLUMNS))


def _source(run: Run) -> Iterator[Trait]:
    yield run.data.source or text("the clipboard")


def _row_count(run: Run) -> Iterator[Trait]:
    yield text("{count:,} rows", count=sum(run.data.part_rows))


def _preparation(run: Run) -> Iterator[Trait]:
    roles, steps, edits = run.recipe.roles, run.recipe.steps, run.recipe.edits
    yield from map(str, (*steps.formulas, *steps.rules))
    if steps.forecast:
        yield text("forecast {count}", count=steps.forecast)
        yield from (text("{name} known", name=name) for name in run.recipe.known)
    if steps.horizon:
        yield text("horizon {count}", count=steps.horizon)
    for name, lags in steps.lags.items():
        yield text("{name} lag {lags}", name=name, lags=typed_lags(lags))
    for target in range(len(run.scores)):
        yield from (f"{own.column} {'↑' if own.sign > 0 else '↓'}" for own in run.directions_of(target))
    if sensor := steps.soft_sensor:
        yield text("soft sensor")
        yield text("lab delay {delay}", delay=str(sensor.lab_delay))
        yield from (f"{name} = {own}" for name, own in sensor.dynamics.items())
    if steps.window:
        yield text("{count} min mean", count=plain(steps.window / 60))
    if steps.delay:
        yield text("{count} min delay", count=plain(steps.delay / 60))
    for role in (Role.TIME, Role.GROUP, Role.SERIES):
        yield from (
            text("{label} {value}", label=ROLE_LABELS[role], value=name) for name in named(roles, role)
        )
    if edits.excluded:
        yield text("{count:,} excluded", count=sum(stop - start for start, stop in edits.excluded))
    if edits.corrections:
        yield text("{count:,} edited", count=len(edits.corrections))
    if run.stopped:
        yield text("stopped")


def _inputs(runs: Sequence[Run]) -> Iterator[list[Trait]]:
    """For each run, the inputs that it lacks of those that others use for the same targets."""
    chosen = [(named(run.recipe.roles, Role.TARGET), named(run.recipe.roles, Role.INPUT)) for run in runs]
    offered: dict[tuple[str, ...], dict[str, None]] = {}
    for targets, inputs in chosen:
        offered.setdefault(tuple(targets), {}).update(dict.fromkeys(inputs))
    for targets, inputs in chosen:
        own = set(inputs)
        lacking = [name for name in offered[tuple(targets)] if name not in own]
        if 0 < len(inputs) < len(lacking):
            yield [text("only {names}", names=listing(inputs, _MOST_COLUMNS))]
        else:
            yield [text("without {names}", names=listing(lacking, _MOST_COLUMNS))] if lacking else []


def _settings(runs: Sequence[Run]) -> list[list[Trait]]:
    """For each run, its changed settings in which the runs that they apply to do not agree."""
    traits: list[list[Trait]] = [[] for _run in runs]
    defaults, chosen = Settings(), [run.recipe.settings for run in runs]
    for name, setting in declared().items():
        if name in _IN_THE_TITLE or len({setting.value(settings) for settings in chosen}) < 2:
            continue
        typed = {place: setting.typed(own) for place, own in enumerate(chosen) if setting.applies(own)}
        for place, value in typed.items():
            if len(set(typed.values())) > 1 and value != setting.typed(defaults):
                shown = setting.shown(chosen[place])
                traits[place].append(text("{label} {value}", label=setting.label, value=shown))
    return traits


def _told_apart(runs: Sequence[Run], names: list[Text]) -> list[Text]:
    """The names, of which a repeated one says whether its values were others, and gets a count."""
    first_data: dict[Text, str] = {}
    seen: Counter[Text] = Counter()
    unique = []
    for run, name in zip(runs, names, strict=True):
        if first_data.setdefault(name, run.data.fingerprint) != run.data.fingerprint:
            name = _joined([name, text("changed data")])
        seen[name] += 1
        unique.append(name if seen[name] == 1 else text("{name} ({count})", name=name, count=seen[name]))
    return unique


def _joined(traits: Sequence[Trait]) -> Text:
    parts = [trait if isinstance(trait, Text) else Text(trait, trait) for trait in traits]
    return Text(" · ".join(part.en for part in parts), " · ".join(part.zh for part in parts))
