"""Which columns rows have when they are typed or pasted for a model."""

from collections.abc import Sequence

from psobp_desktop.core.names import count_matches, in_units, match_names
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.model.model import Model
from psobp_desktop.reading.pasting import place_pasted

TypedRow = dict[str, str]  # by column name, so that rows outlive a change of model


def pasted_rows(
    model: Model, block: list[list[str]], columns: Sequence[ColumnSpec], first_column: int
) -> tuple[list[ColumnSpec], list[TypedRow]]:
    """The columns that pasted cells have, and their rows.

    A header may name the model's inputs, such as `Flow[t-5]`, or the raw columns that they are made from.
    Cells without a header go into `columns`, from `first_column`.
    """
    header = next((row for row in block if any(cell.strip() for cell in row)), [])
    inputs, sources = _own_columns(model), model.derivation.sources
    made = [spec for spec in inputs if spec not in sources]
    has_raw_form = model.derivation.soft_sensor or model.derivation.forecast or set(sources) != set(inputs)
    if has_raw_form and not count_matches(header, made) and any(_named(header, sources)):
        is_raw = all(_named(header, sources)) or not all(_named(header, inputs))
        columns = _raw_columns(model, header) if is_raw else inputs
    elif count_matches(header, made):
        columns = inputs
    return list(columns), place_pasted(block, columns, first_column)


def usable_columns(model: Model, columns: Sequence[ColumnSpec]) -> list[ColumnSpec]:
    """These columns if they are raw ones of this model, and otherwise its inputs."""
    is_raw = set(model.derivation.sources) <= set(columns) <= set(model.known_specs)
    return list(columns) if is_raw else _own_columns(model)


def _own_columns(model: Model) -> list[ColumnSpec]:
    """A model's inputs. Those of a soft sensor or a forecast cannot be typed, so it has its raw columns."""
    is_raw = model.derivation.soft_sensor or model.derivation.forecast
    return model.derivation.sources if is_raw else model.input_specs


def _raw_columns(model: Model, header: Sequence[str]) -> list[ColumnSpec]:
    """The columns that the inputs are made from, the time first, and those that the model can also use."""
    needed, known = model.derivation.sources, model.known_specs
    also = [spec for spec, named in zip(known, _named(header, known), strict=True) if named]
    columns = {spec.name: spec for spec in [*needed, *also]}.values()
    return sorted(columns, key=lambda spec: spec != model.derivation.time_column)


def _named(header: Sequence[str], specs: Sequence[ColumnSpec]) -> list[bool]:
    bare = match_names([spec.name for spec in specs], header)
    with_unit = match_names([in_units(spec.name, spec) for spec in specs], header)
    return [places != (None, None) for places in zip(bare, with_unit, strict=True)]
