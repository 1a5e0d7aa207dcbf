"""MATLAB .mat files. Variables with the same number of samples are offered side by side as one sheet."""

import math
from collections.abc import Iterator
from io import BytesIO
from threading import Event
from typing import Any

import numpy as np

from psobp_desktop.core.errors import UserError
from psobp_desktop.core.language import text
from psobp_desktop.core.processes import isolated
from psobp_desktop.reading.file_formats.sheet import Sheet, damaged
from psobp_desktop.reading.limits import check_size
from psobp_desktop.reading.raw_cells import RawCells, RawCellsBuilder, raw_cells_of


def matlab_sheets(data: bytes, stop: Event | None) -> list[Sheet]:
    try:
        variables = isolated(_variables, data, stop)
    except ChildProcessError:  # scipy trusts the file's tags, and a damaged one ends the process
        raise damaged() from None
    matrices = {name: value for name, value in variables.items() if value.dtype.kind in "fiub"}
    sheets = [_sheet(group) for group in _side_by_side(matrices)]
    # MATLAB's toolboxes keep samples in columns; the layout step turns such a matrix.
    sheets += [_sheet({name: matrix.T if len(matrix) == 1 else matrix}) for name, matrix in matrices.items()]
    for name, value in variables.items():
        if value.dtype == object:
            sheets.append(Sheet.of(name, raw_cells_of([[_cell(cell) for cell in row] for row in value])))
    if not sheets:
        raise UserError(
            text("The MATLAB file holds no matrix. Save a table with writetable, and open that file.")
        )
    return sheets


def _variables(data: bytes, _stop: Event) -> dict[str, np.ndarray]:
    """The file's matrices and cell arrays, by name."""
    from scipy.io import loadmat, whosmat

    try:
        check_size(sum(math.prod(shape) for _, shape, _ in whosmat(BytesIO(data))) // 10, 10)
        return dict(_flattened(loadmat(BytesIO(data))))
    except UserError:
        raise
    except NotImplementedError:
        raise UserError(text("MATLAB 7.3 files cannot be read. Save it again with the option -v7.")) from None
    except Exception:  # scipy lets errors of many kinds through
        raise damaged() from None


def _flattened(variables: dict[str, Any]) -> Iterator[tuple[str, np.ndarray]]:
    for name, value in variables.items():
        if name.startswith("__") or not isinstance(value, np.ndarray) or value.ndim != 2:
            continue
        if value.dtype.names and value.size == 1:
            yield from _flattened({f"{name}.{field}": value[field].item() for field in value.dtype.names})
        elif value.size > 1:
            yield name, value


def _side_by_side(matrices: dict[str, np.ndarray]) -> list[dict[str, np.ndarray]]:
    """The groups of matrices that make one table.

    Inputs and a target share their length; two sets of inputs share only their width.
    """
    lengths = sorted(
        {size for matrix in matrices.values() for size in matrix.shape if size > 1}, reverse=True
    )
    groups = [
        {
            name: value if len(value) == length else value.T
            for name, value in matrices.items()
            if length in value.shape
        }
        for length in lengths
    ]
    groups = [group for group in groups if len(group) > 1]
    thinnest = [min(matrix.shape[1] for matrix in group.values()) for group in groups]
    return [
        # The widest first, so that the target comes last, as in most tables.
        dict(sorted(group.items(), key=lambda item: -item[1].shape[1]))
        for group, width in zip(groups, thinnest, strict=True)
        if width == min(thinnest)
    ]


def _sheet(matrices: dict[str, np.ndarray]) -> Sheet:
    block = np.hstack(list(matrices.values())).astype(float)
    names = [
        name if matrix.shape[1] == 1 else f"{name}{number + 1}"
        for name, matrix in matrices.items()
        for number in range(matrix.shape[1])
    ]

    def raw() -> RawCells:
        builder = RawCellsBuilder()
        if len(matrices) > 1 or len(names) == 1:
            builder.add_rows([names])
        builder.add_columns([(column, None) for column in block.T])
        return builder.build()

    return Sheet(" + ".join(matrices), len(block), raw, raw)


def _cell(value: Any) -> str | float:
    if not isinstance(value, np.ndarray) or value.size != 1 or value.dtype.kind not in "Ufiub":
        return ""
    return str(value.item()) if value.dtype.kind == "U" else float(value.item())
