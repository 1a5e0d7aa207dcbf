"""Settings are shown in the user's language, in the details of a run and in its report."""

from psobp_desktop.core.language import set_language
from psobp_desktop.views.run.tables import settings_grid
from tests.tables import kiln, trained


def test_no_setting_is_shown_as_an_english_word_in_chinese():
    run = trained(kiln(), method="linear")
    set_language("zh")
    try:
        values = {name: value for _label, value, name in settings_grid(run).rows}
    finally:
        set_language("en")
    assert (values["test_share"], values["find_batches"]) == ("自动", "开")
