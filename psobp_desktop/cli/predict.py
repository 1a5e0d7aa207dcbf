"""psobp predict"""

from argparse import Namespace

from psobp_desktop.cli.inputs import files_read, table_of
from psobp_desktop.cli.printing import notify
from psobp_desktop.export.predictions import save_predictions
from psobp_desktop.files import check_destination
from psobp_desktop.language import _
from psobp_desktop.modelling.model_file import load_run
from psobp_desktop.modelling.prediction import predict


def run(arguments: Namespace) -> None:
    check_destination(arguments.out, [arguments.model, *files_read(arguments)])
    trained = load_run(arguments.model)
    prediction = predict(trained.model, table_of(arguments, trained.model.known_specs))
    save_predictions(trained, prediction, arguments.out)
    notify([prediction.summary, _("Saved {name}.", name=arguments.out)])
