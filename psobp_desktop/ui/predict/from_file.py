"""Predicting every row of a file."""

from PySide6.QtWidgets import QFrame, QStackedWidget

from psobp_desktop.core.language import _, listing
from psobp_desktop.model.prediction import Prediction
from psobp_desktop.study.specifications.limit_words import overall_tally
from psobp_desktop.ui.jobs import Jobs
from psobp_desktop.ui.predict.answers import RowsAndAnswers
from psobp_desktop.ui.predict.file_rows import FileRows
from psobp_desktop.ui.predict.forecast import ForecastView
from psobp_desktop.ui.state.predictions import PredictionState
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import (
    ElidedLabel,
    button,
    chooser,
    column,
    fill_sheets,
    holding,
    invitation,
    page,
    row,
    tip,
    tool,
)


class FromFile(QFrame):
    def __init__(self, state: PredictionState, jobs: Jobs) -> None:
        super().__init__()
        self._state = state
        self.rows = FileRows(state)
        self.sides = RowsAndAnswers(self.rows)
        self.open_button = button(_("Open file…"), jobs.predict_file, "open", "primary")
        self.table_button = button(_("Use the training table"), state.predict_training_table, "table")
        self.table_button.setToolTip(tip(_("Fill in its blank targets, or forecast beyond its last row.")))
        self.join_button = button(_("Join a file…"), jobs.join_to_predict, look="link")
        self.join_button.hide()
        self.preview_button = tool(
            "print", lambda: jobs.preview_predictions(state.from_file), _("Preview and print…")
        )
        self.export_button = button(_("Export…"), lambda: jobs.save_predictions(state.from_file), "export")
        self.sheet, self.summary, self.message = chooser(self._choose_sheet), ElidedLabel("muted"), Banner()
        self._pages = QStackedWidget()
        self._pages.addWidget(
            invitation("table", _("Open or drop a file. Its columns are matched by name, in any order."))
        )
        self.forecast = ForecastView()
        answers = column(self.forecast, self.sides)
        answers.setStretch(0, 3)
        answers.setStretch(1, 2)
        self._pages.addWidget(holding(answers))
        tools = row(
            self.open_button,
            self.table_button,
            self.join_button,
            self.sheet,
            self.summary,
            self.preview_button,
            self.export_button,
            grow=self.summary,
        )
        self.setLayout(column(page(tools, self.message, self._pages, self.sides.status, grow=self._pages)))
        state.file_changed.connect(self.show_prediction)
        state.future_changed.connect(lambda: self.show_prediction(keep_place=True))
        self.rows.refused.connect(lambda problem: self.message.say("poor", problem))

    def _choose_sheet(self, index: int) -> None:
        if self._state.sources and self._state.from_file:
            self._state.predict_sources(
                self._state.sources.on_sheet(self._state.from_file.table.sheets[index])
            )

    def show_prediction(self, keep_place: bool = False) -> None:
        prediction = self._state.from_file
        table = prediction.table if prediction else None
        self.rows.cells.show_prediction(keep_place)
        self.rows.viewport().update()
        self.sides.cells.show_answers(prediction, len(table or ()))
        self.forecast.show_prediction(self._state.model, prediction)
        self._pages.setCurrentIndex(int(prediction is not None))
        self.preview_button.setEnabled(prediction is not None)
        self.export_button.setEnabled(prediction is not None)
        self.summary.setText(_summary(prediction) if prediction else "")
        self.sheet.setVisible(fill_sheets(self.sheet, table) and self._state.sources is not None)
        self.join_button.setVisible(self._state.refused is not None)
        self.table_button.setVisible(self._state.training_table is not None)
        if prediction and not keep_place:
            self.sides.reveal(prediction)
        if self._state.file_problem:
            self.message.say("poor", self._state.file_problem)
        elif self._state.file_question:
            self.message.ask(self._state.file_question, self._state.answer)
        else:
            self.message.note([*self._invitation_to_type(), *(table.notices if table else ())])

    def _invitation_to_type(self) -> list[str]:
        """The line that asks for the future inputs that are still blank, if any are."""
        prediction, known = self._state.from_file, self.rows.cells.known.values()
        blank = [own.name for own in known if prediction and own.gaps[prediction.asked].any()]
        if not blank:
            return []
        return [
            _(
                "Type or paste the future of {names} below. Select several rows to fill them at once.",
                names=listing(blank, most=4),
            )
        ]


def _summary(prediction: Prediction) -> str:
    words = f"{prediction.table.source} · {prediction.summary}"
    if not prediction.conformity:
        return words
    return f"{overall_tally(prediction.standing[prediction.asked])} {words}"  # a small screen cuts the end
