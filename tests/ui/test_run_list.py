from pathlib import Path

from psobp_desktop.ui.state.runs import MOST_LISTED


def test_a_long_list_lets_go_of_old_saved_runs_only(user, kiln_file):
    user.drop(kiln_file)
    results, runs = user.train(), user.workspace.runs
    unsaved = runs.current
    for number in range(MOST_LISTED + 3):
        runs.add(runs.number(unsaved.run, Path(f"{number}.psobp")))
    assert [kept.number for kept in runs.all] == [*range(MOST_LISTED + 4, 4, -1), 1]
    assert runs.unsaved == [unsaved]
    assert results.run_list.count() == MOST_LISTED + 1
