"""From options to the table and the recipe that they describe."""

from argparse import Namespace
from collections.abc import Sequence

from psobp_desktop.cli.arguments import SETTING_OPTIONS
from psobp_desktop.cli.printing import notify
from psobp_desktop.dataset.roles import suggest_roles
from psobp_desktop.errors import UserError
from psobp_desktop.language import text
from psobp_desktop.modelling.run import Recipe
from psobp_desktop.modelling.settings import Settings, changed
from psobp_desktop.reading import ColumnSpec, ReadOptions, Table, read_table


def table_of(arguments: Namespace, known: Sequence[ColumnSpec] = ()) -> Table:
    table = read_table(arguments.file, ReadOptions(sheet=arguments.sheet), known)
    notify(table.notices)
    return table


def pairs(entries: Sequence[str]) -> dict[str, str]:
    if malformed := [entry for entry in entries if "=" not in entry]:
        raise UserError(text("“{entry}” must have the form NAME=VALUE.", entry=malformed[0]))
    return {name.strip(): value for name, _sign, value in (entry.rpartition("=") for entry in entries)}


def table_and_recipe(arguments: Namespace) -> tuple[Table, Recipe]:
    options = {name: value for name in SETTING_OPTIONS if (value := getattr(arguments, name)) is not None}
    settings = changed(Settings(), options | pairs(arguments.set))
    table = table_of(arguments)
    roles = suggest_roles(table, arguments.target, arguments.inputs)
    return table, Recipe(reading=table.options, roles=roles, settings=settings)
