"""Sparse matrices from ragged arrays."""

from typing import Any

import numpy as np
from scipy import sparse

from bitextkit.core.arrays import Floats, Ragged

Matrix = Any
"""A SciPy CSR array of float32."""


def matrix(rows: Ragged, width: int, values: Floats | None = None) -> Matrix:
    """Without `values`, each is 1. A column that is listed twice counts twice."""
    data = np.ones(len(rows.values), np.float32) if values is None else values.astype(np.float32, copy=False)
    return sparse.csr_array((data, rows.values.astype(np.int32), rows.offsets.astype(np.int32)), (len(rows), width))


def scaled(rows: Matrix, by_row: Floats | None = None, by_column: Floats | None = None) -> Matrix:
    data = rows.data if by_row is None else rows.data * by_row.repeat(np.diff(rows.indptr))
    data = data if by_column is None else data * by_column.take(rows.indices)
    return sparse.csr_array((data.astype(np.float32), rows.indices, rows.indptr), rows.shape)


def unit_rows(rows: Matrix) -> Matrix:
    return scaled(rows, 1 / np.sqrt(rows.power(2).sum(axis=1) + 1e-12))
