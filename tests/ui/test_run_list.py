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


def test_runs_on_one_table_share_their_equal_arrays_and_no_others(user, kiln_file):
    user.drop(kiln_file)
    user.train(hidden="3")
    user.train(hidden="4")
    later, earlier = (kept.run for kept in user.workspace.runs.all)
    assert later.points.measured is earlier.points.measured
    assert later.typical_inputs is earlier.typical_inputs
    assert (later.points.predicted != earlier.points.predicted).any()
    assert [run.model.members[0].network.sizes[1] for run in (earlier, later)] == [3, 4]
