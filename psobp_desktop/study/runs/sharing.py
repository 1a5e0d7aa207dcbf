"""Runs on the same table hold many equal arrays. One copy of each will do."""

from typing import TypeVar

import numpy as np
from msgspec import Struct, structs

Record = TypeVar("Record")


def sharing_with(record: Record, other: Record) -> Record:
    """The same record, with the other's arrays wherever they are equal to its own."""
    if isinstance(record, np.ndarray) and isinstance(other, np.ndarray):
        alike = (record.dtype, record.shape) == (other.dtype, other.shape)
        return other if alike and record.tobytes() == other.tobytes() else record
    if isinstance(record, Struct) and type(record) is type(other):
        fields = structs.asdict(record)
        shared = {name: sharing_with(value, getattr(other, name)) for name, value in fields.items()}
        if any(shared[name] is not value for name, value in fields.items()):
            return structs.replace(record, **shared)
    return record
