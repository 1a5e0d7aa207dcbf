"""The fields of the records in the log's `state` table. Each is required, and no other is allowed.

A missing field must not take a default: that could change how rows are told apart, and log them all again.
The keys are the file's own. To rename a field in the code, keep its key with `msgspec.field(name=...)`.
Any other change, here or to the tables, takes a new version and a migration.
"""

from typing import Any

import msgspec

VERSION = 1


def _record(plain: str, **nested: Any) -> Any:
    """The type of an object with exactly these keys. The class that is read from it checks the values."""
    fields = [*((key, Any) for key in plain.split()), *nested.items()]
    return msgspec.defstruct("Record", fields, forbid_unknown_fields=True)


def _by_name(kind: Any) -> Any:
    return dict[str, kind]


def _many(kind: Any) -> Any:
    return list[kind]


_COLUMN = _record("name kind unit gap_codes percent decimal date_order zone late_midnight largest lowest")
_CURSOR = _record(
    "signature inode offset rows checksum edge_checksum last_row",
    options=_record(
        "sheet header_rows cell_range encoding separator decimal date_order zone gap_codes transpose pivot "
        "merge_spellings convert_units kinds keep_cells"
    ),
)
_TRACK = _record(
    "times regressors made waiting trusted",
    belief=_record("time means covariances noises errors reach suspect"),
)
_SENSOR_STATE = _record(
    "watched",
    memories=_by_name(_record("since times", trails=_many(_record("reading read_at lagged")))),
    tracks=_by_name(_many(_TRACK)),
)
_RECORDS = {  # by the first word of their names
    "layout": _record("values counts", time_column=_COLUMN | None, label=_COLUMN | None),
    "columns": _many(_COLUMN),
    "file": _CURSOR,
    "lab": _CURSOR,
    "conditions": _record("newest calm", runs=_by_name(_record("value length rows changes"))),
    "sensor": _record("last_row last_result waiting withdrawn", state=bytes),
    "history": tuple[int, int],
}


def check_record(name: str, stored: str) -> None:
    """Raise `msgspec.ValidationError` unless a record's JSON has the fields of this version."""
    kind = name.partition(" ")[0]
    if kind not in _RECORDS:
        raise msgspec.ValidationError(name)
    record = msgspec.json.decode(stored, type=_RECORDS[kind])
    if kind == "sensor":
        msgspec.msgpack.decode(record.state, type=_SENSOR_STATE)
