"""Conditions that never changed in the training table. A model knows nothing of any other value of them."""

import hashlib
import re

import msgspec
import numpy as np

from psobp_desktop.core.language import _
from psobp_desktop.core.names import find_column, label_key, label_of
from psobp_desktop.core.numerals import plain
from psobp_desktop.core.table import Column, ColumnSpec, Kind, Table, varies
from psobp_desktop.features.columns.roles import Role, Roles

# Columns that file a row and describe no condition. "Batch size" and 牌号 are conditions.
_BOOKKEEPING_NAME = re.compile(
    r"(?<![a-z])(id|batch|lot|serial|order|remarks?|comments?|notes?|memo|description|operator|inspector"
    r"|analyst|author|user|shift|crew|file|filename|sheet|date|timestamp)"
    r"([ _]?(no\.?|nr|number|name|code|#))?$"
    r"|(?<![a-z])(coil|heat|sample|run|test|job|record|report)[ _]?(no\.?|nr|number|name|#)$"
    r"|^(year|month|week|day|no\.?|nr\.?|#|run|sample|coil)$"
    r"|(编号|序号|卷号|批号|炉号|炉次|单号|批次号?|样号|说明|日期|班次|班组|文件名?|[员人者])$|备注"
    r"|^(年|月|日|年份|月份)$",
    re.IGNORECASE,
)
_GRADE_NAME = re.compile(r"grade|product|material|recipe|alloy|牌号|钢种|产品|材料|配方", re.IGNORECASE)
_SERIAL_OR_SENTENCE = re.compile(r"\d{6}|(19|20)\d\d[-/.年]\d|(\S+\s+){4}|[，。；]")
_DATE_AS_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d\d*)?")
_ROUNDING = 1e-6  # a value may have passed through a 32-bit float


class Constant(msgspec.Struct, frozen=True):
    """A column that is no input because it had one value throughout."""

    spec: ColumnSpec
    value: float | str  # of a label only its digest: it may be a customer's name

    @property
    def words(self) -> str:
        if isinstance(self.value, str):
            return _("{name} is the same as in training", name=self.spec.name)
        return f"{self.spec.name} = {plain(self.value)}"

    def changed(self, table: Table) -> np.ndarray:
        """A mask of the rows with another value. A gap, or a table without the column, says nothing."""
        column = find_column(table, self.spec.name)
        if column is None or column.kind is Kind.TIME:
            return np.zeros(len(table), dtype=bool)
        if column.kind is Kind.NUMBER and not isinstance(self.value, str):
            return ~column.gaps & ~np.isclose(column.values, self.value, rtol=_ROUNDING, atol=0)
        values = column.values[~column.gaps].tolist()
        key = self.value if isinstance(self.value, str) else _digest(self.value)
        others = {value for value in set(values) if _digest(value) != key}
        return np.array([value in others for value in column.values.tolist()], dtype=bool)


def find_constants(table: Table, roles: Roles) -> tuple[Constant, ...]:
    """The ignored columns that state one condition on most rows, and no other on any."""
    return tuple(
        Constant(column.spec, _only_value(column))
        for column in table.columns
        if roles.get(column.name) is Role.IGNORE
        and column.gap_count < len(table) / 2
        and not varies(column)
        and not _is_bookkeeping(column)
    )


def _only_value(column: Column) -> float | str:
    value = column.values[~column.gaps][0]
    return float(value) if column.kind is Kind.NUMBER else _digest(value)


def _digest(value: float | str) -> str:
    return hashlib.sha256(label_key(label_of(value)).encode(errors="replace")).hexdigest()[:16]


def _is_bookkeeping(column: Column) -> bool:
    """Whether it is a date, an ID or a remark, which will differ in every later file and harm nothing."""
    if column.kind is Kind.TIME:
        return True
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name).strip()  # BatchID
    value = label_of(column.values[~column.gaps][0])
    if column.kind is Kind.NUMBER and (column.spec.unit or not float(value).is_integer()):
        return False  # a measurement
    if _GRADE_NAME.search(name):
        return False
    looks_so = _DATE_AS_NUMBER.fullmatch if column.kind is Kind.NUMBER else _SERIAL_OR_SENTENCE.search
    return bool(_BOOKKEEPING_NAME.search(name) or looks_so(value))
