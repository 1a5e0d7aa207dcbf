"""psobp predict"""

from argparse import Namespace
from dataclasses import replace

from psobp_desktop.cli.inputs import chosen_letterhead, decision_of, files_read, table_of, typed_limits
from psobp_desktop.cli.printing import notify, notify_saved
from psobp_desktop.core.files import check_destination
from psobp_desktop.core.language import _
from psobp_desktop.evaluation.verdict import verdict_line
from psobp_desktop.model.prediction import predict
from psobp_desktop.study.files.model_file import load_run
from psobp_desktop.study.files.preferences import Preferences
from psobp_desktop.study.specifications.limit_words import limit_lines, tally
from psobp_desktop.study.specifications.limits import offered_limits, with_typed_limits
from psobp_desktop.views.model_report.further_sections import PREDICTION_SECTIONS, parse_sections
from psobp_desktop.writers.predictions import check_predictions_name, save_predictions


def run(arguments: Namespace) -> None:
    check_destination(arguments.out, [arguments.model, *files_read(arguments)])
    check_predictions_name(arguments.out)
    sections = parse_sections(arguments.sections, PREDICTION_SECTIONS)
    if sections and arguments.out.suffix.lower() == ".csv":
        notify([_("These settings do not apply here, and are ignored: {names}.", names="--sections")])
    trained = with_typed_limits(load_run(arguments.model), typed_limits(arguments.limit))
    trained = decision_of(arguments).applied_to(trained)
    prediction = predict(trained.model, table_of(arguments, trained, to_predict=True))
    save_predictions(
        trained, prediction, arguments.out, None, chosen_letterhead(arguments, trained), sections
    )
    for spec in trained.model.target_specs:
        if found := prediction.conformity.get(spec.name):
            notify([f"{spec.name}: {tally(spec, replace(found, standing=found.standing[prediction.asked]))}"])
    if offered := limit_lines(trained.model, offered_limits(Preferences.load(), trained.model)):
        notify([_("This PC remembers limits that the model lacks. To use them, give --limit."), *offered])
    notify([verdict_line(trained), prediction.summary])
    notify_saved(arguments.out)
