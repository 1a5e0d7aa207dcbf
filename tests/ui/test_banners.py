from PySide6.QtCore import QTextBoundaryFinder

from psobp_desktop.ui.widgets.banner import Banner
from psobp_desktop.ui.widgets.basics import button
from psobp_desktop.ui.workspace import Page
from tests.tables import kiln, write_csv

WORDS = "The file could not be read, because another program holds it. Close it there and try again. " * 2


def test_many_banners_scroll_and_leave_the_window_its_size(user, tmp_path, qtbot):
    user.drop(write_csv(tmp_path / "kiln.csv", kiln()))
    user.train(method="BP", epochs="10")
    window, tab = user.window, user.go(Page.DATASET)
    tab.problem.say("poor", WORDS)
    qtbot.wait(20)
    assert tab.problem.visibleRegion().boundingRect() == tab.problem.rect()
    for banner in (window.problem, window.offer, window.suggestion, tab.question, tab.renewal):
        banner.say("note", WORDS, actions=[button("Yes", print), button("No", print)])
    for page in (Page.RESULTS, Page.DATASET):
        user.go(page)
        qtbot.wait(20)
        assert window.size().toTuple() == (1024, 540)
    assert window.problem.visibleRegion().boundingRect() == window.problem.rect()
    for banner in (window.problem, window.offer, window.suggestion):
        banner.hide()
    qtbot.waitUntil(lambda: window.pages.y() == 0)


def test_a_headline_does_not_break_inside_a_unit(themed, qtbot):
    qtbot.addWidget(banner := Banner())
    banner.say("good", "words", "g/m²")
    shown = banner.headline.text()
    assert QTextBoundaryFinder(QTextBoundaryFinder.BoundaryType.Line, shown).toNextBoundary() == len(shown)
