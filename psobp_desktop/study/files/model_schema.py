"""The stored form of all that predicts. It is strict: a file with more than this is from a newer release.

Keys are the file's own, and outlast any rename in the code. Changing one takes a new format version.
"""

from typing import Annotated

from msgspec import Meta

from psobp_desktop.core.calendar import Calendar
from psobp_desktop.core.ranges import Range
from psobp_desktop.core.table import ColumnSpec
from psobp_desktop.engine.kalman import Bank
from psobp_desktop.engine.network import Network
from psobp_desktop.engine.polynomial import Polynomial
from psobp_desktop.engine.radial_basis import RadialBasis
from psobp_desktop.engine.transforms import InputTransform, PiecewiseLinear
from psobp_desktop.features.columns.classes import Classes
from psobp_desktop.features.columns.constants import Constant
from psobp_desktop.features.derivation import Derivation, Feed
from psobp_desktop.features.encoding import Category, Quantity
from psobp_desktop.features.forecast.plan import Autoregression, Forecast
from psobp_desktop.features.formulas import Formula
from psobp_desktop.features.rows.rules import Rule
from psobp_desktop.features.sensor.dynamics import Dynamics
from psobp_desktop.features.sensor.process_log import SoftSensor
from psobp_desktop.model.class_head import ClassHead
from psobp_desktop.model.corrector import Corrector
from psobp_desktop.model.domain import ApplicabilityDomain
from psobp_desktop.model.features import Features
from psobp_desktop.model.heads import NumberHead
from psobp_desktop.model.interval import Interval
from psobp_desktop.model.limits import Limit
from psobp_desktop.model.logarithm import Logarithm
from psobp_desktop.model.members import (
    NetworkMember,
    PiecewiseMember,
    PolynomialMember,
    RadialMember,
)
from psobp_desktop.model.model import Adjustable, Model
from psobp_desktop.model.refinement import Refinement
from psobp_desktop.study.files.codecs import NUMBERS, Attribute, Many, Named, OneOf, StrictRecord

COLUMN = StrictRecord(
    ColumnSpec,
    name=str,
    kind=str,
    unit=str,
    gap_codes=list[float],
    percent=bool,
    decimal=str,
    date_order=str,
    zone=int,
    late_midnight=bool,
    largest=float,
    lowest=float,
)

RULE = StrictRecord(Rule, column=str, sign=str, value=float | str | tuple[str, ...], seconds=float, rows=int)

FORMULA = StrictRecord(Formula, name=str, typed=str, reads=list[str])
_FEED = StrictRecord(
    Feed,
    source=COLUMN,
    shift=Annotated[int, Meta(ge=0)],
    averaged=bool,
    dynamics=StrictRecord(Dynamics, dead_time=float, lag=float),
    path=int,
    term=str,
    direct=bool,
)

QUANTITY = StrictRecord(
    Quantity, spec=COLUMN, low=float, high=float, fill=float, centre=float, spread=float, measured=Range
)
CATEGORY = StrictRecord(Category, spec=COLUMN, levels=list[str], width=int, sparse=list[str])

_INPUTS = Many(OneOf(number=QUANTITY, category=CATEGORY))

_FORECAST = StrictRecord(
    Forecast,
    steps=int,
    lags=int,
    seasons=list[int],
    cycles=list[str],
    past=_INPUTS,
    known=_INPUTS,
    switches=list[str],
    targets=Many(
        StrictRecord(
            Autoregression,
            target=QUANTITY,
            scaling=str,
            least_scale=float,
            prior=str,
            reverts=bool,
            naive_season=int,
            unused=list[str],
            weights=NUMBERS,
        )
    ),
)

DERIVATION = StrictRecord(
    Derivation,
    feeds=Many(_FEED),
    computed=Many(_FEED),
    formulas=Many(FORMULA),
    operands=Many(COLUMN),
    rules=Many(RULE),
    rule_columns=Many(COLUMN),
    time=Attribute("time_column", COLUMN),
    group=COLUMN,
    by_series=bool,
    calendar=StrictRecord(
        Calendar, step=float, months=int, origin=float, pauses=list[tuple[int, int]], tolerance=float
    ),
    horizon=int,
    forecast=_FORECAST,
    window=float,
    delay=float,
    soft_sensor=StrictRecord(SoftSensor, step=float, lab_delay=float, by_group=bool, given=list[str]),
)

FEATURES = StrictRecord(
    Features,
    derivation=DERIVATION,
    inputs=_INPUTS,
    computed=Many(QUANTITY),
)

_EVERY_MEMBER = {"share": float, "first_output": int, "transform": int}
_NETWORK = {"network": StrictRecord(Network, sizes=list[int], activation=str), "weights": NUMBERS}
_LINES = StrictRecord(PiecewiseLinear, sources=NUMBERS, knots=NUMBERS, values=NUMBERS)
_BASIS = StrictRecord(
    RadialBasis, sources=NUMBERS, lengths=NUMBERS, centres=NUMBERS, roundness=float, weights=NUMBERS
)
_SURFACE = StrictRecord(Polynomial, origins=NUMBERS, products=NUMBERS, weights=NUMBERS)

MEMBER = OneOf(
    network=StrictRecord(NetworkMember, **_EVERY_MEMBER, **_NETWORK),
    piecewise=StrictRecord(PiecewiseMember, **_EVERY_MEMBER, **_NETWORK, lines=_LINES),
    radial=StrictRecord(RadialMember, **_EVERY_MEMBER, basis=_BASIS),
    polynomial=StrictRecord(PolynomialMember, **_EVERY_MEMBER, surface=_SURFACE),
)

_INTERVAL = StrictRecord(
    Interval,
    levels=list[float],
    margins=list[float],
    widening=float,
    gap_margins=list[float],
    category_margins=list[float],
)

HEAD = OneOf(
    number=StrictRecord(
        NumberHead,
        target=QUANTITY,
        logarithm=StrictRecord(Logarithm, offset=float, top=float, centre=float, spread=float),
        bias=float,
        interval=_INTERVAL,
        bounds=Range,
        shift=float,
    )
)

LIMITS = Named(StrictRecord(Limit, general=Range, by=str, grades=dict[str, Range]))

CORRECTOR = StrictRecord(
    Corrector,
    centre=NUMBERS,
    axes=NUMBERS,
    bank=StrictRecord(Bank, trusts=NUMBERS, variances=NUMBERS, lifetimes=NUMBERS),
    noises=NUMBERS,
    errors=NUMBERS,
    usual_age=float,
)

MODEL = StrictRecord(
    Model,
    features=FEATURES,
    members=Many(MEMBER),
    heads=Many(HEAD),
    transforms=Many(
        StrictRecord(InputTransform, asinh_features=NUMBERS, centres=NUMBERS, widths=NUMBERS, mix=NUMBERS)
    ),
    domain=StrictRecord(
        ApplicabilityDomain, kept=NUMBERS, centre=NUMBERS, whitening=NUMBERS, prototypes=NUMBERS
    ),
    adjustable=Many(StrictRecord(Adjustable, name=str, limits=Range)),
    constants=Many(StrictRecord(Constant, spec=COLUMN, value=float | str)),
    limits=LIMITS,
    correctors=Many(CORRECTOR),
    class_head=StrictRecord(
        ClassHead,
        classes=StrictRecord(Classes, spec=COLUMN, labels=list[str]),
        event=int,
        miss_costs=list[float],
        sharpness=float,
    ),
    refinements=Many(
        StrictRecord(
            Refinement, centre=float, spread=float, trust=float, intervals=Many(_INTERVAL), blind_margin=float
        )
    ),
)
