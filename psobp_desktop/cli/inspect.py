"""psobp inspect"""

from argparse import Namespace
from typing import Any

import numpy as np
from msgspec import structs

from psobp_desktop.cli.inputs import table_of
from psobp_desktop.cli.printing import print_grid, print_json
from psobp_desktop.core.language import _
from psobp_desktop.core.table import Column, Kind
from psobp_desktop.features.columns.roles import KIND_LABELS
from psobp_desktop.study.choices.options import reading_notices
from psobp_desktop.views.document import Cell, Figure, Grid


def run(arguments: Namespace) -> None:
    table = table_of(arguments)
    columns = [_facts(column) for column in table.columns]
    if arguments.json:
        notices = [str(notice) for notice in dict.fromkeys(reading_notices(table))]
        options = structs.asdict(table.options)
        print_json(
            {
                "rows": len(table),
                "sheets": table.sheets,
                "reading": {name: own for name, own in options.items() if name not in table.options.UNSTORED},
                "notices": notices,
                "columns": columns,
            }
        )
        return
    print(
        _("{name}: {rows} rows, {columns} columns", name=table.source, rows=len(table), columns=len(columns))
    )
    header = [_("Column"), _("Kind"), _("Gaps"), _("From"), _("To"), _("Mean")]
    print_grid(Grid(header, [_row(facts) for facts in columns]))


def _facts(column: Column) -> dict[str, Any]:
    values = column.values[~column.gaps]
    facts = {"name": column.name, "kind": column.kind, "unit": column.spec.unit, "missing": column.gap_count}
    if column.kind is Kind.NUMBER:
        figures = {"mean": np.mean, "min": np.min, "max": np.max}
        return facts | {key: float(of(values)) if len(values) else None for key, of in figures.items()}  # type: ignore[operator]
    if column.kind is Kind.TIME:
        ends = {"first": 0, "last": -1}
        return facts | {
            key: values[row].item().isoformat() if len(values) else None for key, row in ends.items()
        }
    return facts


def _row(facts: dict[str, Any]) -> list[Cell]:
    values = [facts.get("min", facts.get("first")), facts.get("max", facts.get("last")), facts.get("mean")]
    cells = [Figure(value) if isinstance(value, float) else value for value in values]
    return [facts["name"], str(KIND_LABELS[facts["kind"]]), facts["missing"], *cells]
