"""psobp report"""

from argparse import Namespace

from msgspec.structs import replace

from psobp_desktop.analysis.explaining import is_training_table
from psobp_desktop.cli.printing import notify, notify_saved
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import check_destination
from psobp_desktop.core.language import _, text
from psobp_desktop.study.letterhead import letterhead_of
from psobp_desktop.study.model_file import load_run
from psobp_desktop.study.preferences import Letterhead, Preferences
from psobp_desktop.study.run import Run
from psobp_desktop.study.study_file import load_study
from psobp_desktop.views.further_sections import FROM_THE_TABLE, MODEL_SECTIONS, parse_sections
from psobp_desktop.writers.reports import save_report


def run(arguments: Namespace) -> None:
    check_destination(arguments.out, [arguments.model])
    sections, trained = parse_sections(arguments.sections, MODEL_SECTIONS), load_run(arguments.model)
    table, grade_column = None, ""
    if arguments.study:
        study = load_study(arguments.study)
        if not is_training_table(trained, study.as_read):
            words = text(
                "{name} does not hold the table that this model was made from.", name=arguments.study.name
            )
            raise UserError(words)
        table, grade_column = trained.recipe.prepared(study.as_read), study.grade_column
    elif sections & FROM_THE_TABLE:
        notify([_("Statistics and correlations are missing from the report: they need --study.")])
    save_report(
        trained, arguments.out, None, chosen_letterhead(arguments, trained), sections, table, grade_column
    )
    notify_saved(arguments.out)


def chosen_letterhead(arguments: Namespace, trained: Run) -> Letterhead:
    """The letterhead with the options in it. They hold for this command alone, and are not remembered."""
    given = {name: getattr(arguments, name) for name in Letterhead.__struct_fields__}
    if arguments.logo:
        from psobp_desktop.writers.paged.logo import read_logo  # it loads Qt

        given["logo"] = read_logo(arguments.logo)
    known = letterhead_of(trained, Preferences.load())
    return replace(known, **{name: value for name, value in given.items() if value is not None})
