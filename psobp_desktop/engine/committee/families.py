"""The families of a committee. Each takes its weights from what the earlier ones have left."""

from psobp_desktop.engine.committee.family import Family
from psobp_desktop.engine.committee.flexible import start_flexible
from psobp_desktop.engine.committee.gaussian_process import start_radial
from psobp_desktop.engine.committee.response_surface import start_surface
from psobp_desktop.engine.committee.smooth import start_smooth
from psobp_desktop.engine.committee.tuning import TUNING

# The committee fits this one itself, before the search, so that Stop always leaves a model.
LINEAR = Family("linear", lambda _setup: [])

FAMILIES = [
    Family("surface", start_surface, transformed=False),
    Family("radial", start_radial, finds_scales=True),
    Family("smooth", start_smooth, can_obey=True, patience=TUNING.smooth_patience),
    Family(
        "flexible",
        start_flexible,
        can_obey=True,
        discount=TUNING.flexible_discount,
        slack=TUNING.flexible_slack,
    ),
]
