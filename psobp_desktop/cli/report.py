"""psobp report"""

from argparse import Namespace

from psobp_desktop.analysis.explaining import is_training_table
from psobp_desktop.cli.inputs import chosen_letterhead
from psobp_desktop.cli.printing import notify, notify_saved
from psobp_desktop.core.errors import UserError
from psobp_desktop.core.files import check_destination
from psobp_desktop.core.language import _, text
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.files.study_file import load_study
from psobp_desktop.views.model_report.further_sections import FROM_THE_TABLE, MODEL_SECTIONS, parse_sections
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
