"""Rules that choose the rows, and the record of what was done by hand."""

from functools import partial

from psobp_desktop.core.language import Text, _, joined_sentences
from psobp_desktop.features.rows.edits import ManualEdits
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.ui.dataset.rule_editor import RuleEditor
from psobp_desktop.ui.dataset.shown_view import ShownView
from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import STRETCH, column, empty, holding, label, page, removable, scrolling
from psobp_desktop.ui.workspace import Workspace


class RulesView(ShownView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.editor, self.problem = RuleEditor(_("Keep rows where"), _("Add rule"), steady=True), Banner()
        self.editor.made.connect(self._add)
        self.editor.refused.connect(self._refuse)
        self._applied = column()
        hint = label(
            _(
                "Rules are kept in the model: a new row that fails one is still predicted, with a status. "
                "To correct a cell or exclude rows by hand, use Table or Trend. Your file is never changed."
            ),
            "muted",
            wrap=True,
        )
        applied = scrolling(holding(column(self._applied, STRETCH)))
        self.setLayout(column(page(self.editor, self.problem, applied, hint, grow=applied)))

    def redraw(self) -> None:
        table, recipe = self._data.table, self._data.recipe
        assert table is not None
        self.editor.show_table(table)
        empty(self._applied)
        for rule in recipe.steps.rules:
            self._applied.addWidget(removable(str(rule), partial(self._remove, rule)))
        if by_hand := recipe.edits.described():
            self._applied.addWidget(
                removable(str(joined_sentences(by_hand)), partial(self._data.set_edits, ManualEdits()))
            )

    def _refuse(self, problem: Text | None) -> None:
        self.problem.say("poor", problem)

    def _add(self, rule: Rule) -> None:
        self._data.set_steps(rules=tuple(dict.fromkeys([*self._data.recipe.steps.rules, rule])))

    def _remove(self, rule: Rule) -> None:
        self._data.set_steps(rules=tuple(other for other in self._data.recipe.steps.rules if other != rule))
