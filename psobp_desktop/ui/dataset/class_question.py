"""The question whether a target of a few whole numbers means classes."""

from functools import partial

from psobp_desktop.core.language import _, listing
from psobp_desktop.core.table import Kind
from psobp_desktop.study.choices.classes import possible_classes
from psobp_desktop.ui.state.data import DataState
from psobp_desktop.ui.theme import GAP
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import button, holding, row


class ClassQuestion(Banner):
    """One line with two buttons. Either answer gives the column its kind, which ends the question."""

    def __init__(self, data: DataState) -> None:
        super().__init__()
        self._data = data
        data.table_changed.connect(self._ask)
        data.recipe_changed.connect(self._ask)
        self._ask()

    def _ask(self) -> None:
        data = self._data
        self.hide()
        if data.table is not None and (found := possible_classes(data.table, data.recipe)):
            name, codes = found
            self.classes_button = button(_("Classes"), partial(data.set_kind, [name], Kind.CATEGORY))
            self.number_button = button(_("A number"), partial(data.set_kind, [name], Kind.NUMBER))
            words = _(
                "{name} holds only {values}. Are these classes, or a number?",
                name=name,
                values=listing(codes, most=7),
            )
            self.say(
                "caution", words, actions=[holding(row(self.classes_button, self.number_button, spacing=GAP))]
            )
