"""Draws as NumPy arrays, to and from the forms that other packages use."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._data import columns_of, is_numeric, is_path, to_array, to_numbers
from ._errors import InputError

if TYPE_CHECKING:
    import pandas

Array = NDArray[np.float64]
ELEMENT = re.compile(r"(.+?)\[(\d+(?:,\d+)*)\]")
KNOWN_VARIABLES = "manychain_variables"
"""The attribute of a table that lists the columns which are not weights, whatever their names."""


class Draws(Mapping[str, Array]):
    """Read-only arrays by name, of shape (chain, draw, ...): `draws["z"]`, `draws["z[0]"]`."""

    names: list[str]
    """Of the scalars: "mu", "z[0]"."""
    array: Array
    """Every scalar: (chain, draw, len(names))."""
    log_density: Array
    """(chain, draw), up to a constant."""
    first_step: int
    thin: int
    """Draw i was made at step `first_step + i * thin`."""

    def __init__(self, native: _core.Draws) -> None:
        self.names = native.names
        self.array = np.moveaxis(native.values(), 0, -1)
        self.log_density = native.log_density()
        self.first_step = native.first_step
        self.thin = native.thin

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @cached_property
    def _grids(self) -> dict[str, tuple[list[int], list[list[int]]]]:
        """Each variable's columns in row-major order, and the indices along each of its axes.

        As in a NetCDF file, elements that leave holes, such as a triangle, stay scalars.
        """
        elements: dict[str, dict[tuple[int, ...], int]] = {}
        for column, name in enumerate(self.names):
            match = ELEMENT.fullmatch(name)
            base, index = (match[1], tuple(map(int, match[2].split(",")))) if match else (name, ())
            elements.setdefault(base, {})[index] = column
        grids = {}
        for base, columns in elements.items():
            axes = [sorted(set(axis)) for axis in zip(*columns)]
            if len(set(map(len, columns))) == 1 and math.prod(map(len, axes)) == len(columns):
                grids[base] = [columns[index] for index in sorted(columns)], axes
            else:
                grids.update({self.names[column]: ([column], []) for column in columns.values()})
        return grids

    def __getitem__(self, name: str) -> Array:
        if not self.names:
            raise KeyError(f"no draws of '{name}' were kept; run again with a larger keep")
        if name not in self._grids:
            return self.array[:, :, self._columns[name]]
        columns, axes = self._grids[name]
        stride = max(columns[1] - columns[0], 1) if len(columns) > 1 else 1
        if columns == list(range(columns[0], columns[-1] + 1, stride)):
            values = self.array[:, :, columns[0] : columns[-1] + 1 : stride]
        else:
            values = self.array[:, :, columns]
        return values.reshape(*values.shape[:2], *map(len, axes))

    def __iter__(self) -> Iterator[str]:
        return iter(self._grids)

    def __len__(self) -> int:
        return len(self._grids)

    def __repr__(self) -> str:
        shapes = (
            name + (str([len(axis) for axis in axes]) if axes else "")
            for name, (_, axes) in self._grids.items()
        )
        chains, draws, _ = self.array.shape
        return f"<{chains} chains x {draws} draws of {', '.join(shapes)}>"

    def to_pandas(self) -> pandas.DataFrame:
        """A column for each scalar, and a row for each chain and draw."""
        import pandas

        chains, draws, scalars = self.array.shape
        index = pandas.MultiIndex.from_product(
            [range(chains), range(draws)], names=["chain", "draw"]
        )
        values = self.array.reshape(chains * draws, scalars)
        table = pandas.DataFrame(values, index, self.names, copy=True)
        table.attrs[KNOWN_VARIABLES] = tuple(self.names)
        return table

    def _to_arviz(self, attributes: dict[str, Any]) -> Any:
        import arviz
        import xarray

        chains, draws, _ = self.array.shape
        if draws == 0:
            raise InputError("no draws were kept; run again with a larger keep")
        common = {"chain": np.arange(chains), "draw": np.arange(draws)}
        coordinates: dict[str, Any] = dict(common)
        variables = {}
        for name, (_, axes) in self._grids.items():
            dimensions = {f"{name}_dim_{i}": axis for i, axis in enumerate(axes)}
            coordinates.update(dimensions)
            variables[f"{name}_1" if name in common else name] = [*common, *dimensions], self[name]
        statistics = {"lp": ([*common], self.log_density)} if self.log_density.size else {}
        groups = {
            "posterior": xarray.Dataset(variables, coordinates, attributes),
            "sample_stats": xarray.Dataset(statistics, common, attributes),
        }
        if arviz.__version__.startswith("0."):
            return arviz.InferenceData(**groups)
        return xarray.DataTree.from_dict(groups)


def to_native_draws(given: Any) -> _core.Draws:
    if is_path(given):
        return _core.Draws.read([given])
    if isinstance(given, (list, tuple)) and given and all(map(is_path, given)):
        return _core.Draws.read(given)
    if isinstance(given, Draws):
        return _core.Draws(given.names, np.ascontiguousarray(np.moveaxis(given.array, -1, 0)))
    if not hasattr(given, "columns"):
        statistics = getattr(getattr(given, "sample_stats", None), "data_vars", {})
        check_unweighted({str(name): array for name, array in statistics.items()})
        given = getattr(given, "posterior", given)
    if hasattr(given, "data_vars"):
        return stack_draws({str(name): by_chain(array) for name, array in given.data_vars.items()})
    columns = columns_of(given)
    if columns is None:
        return stack_draws({"x": given})
    arrays = columns if isinstance(given, Mapping) else split_chains(columns)
    known = set(getattr(given, "attrs", {}).get(KNOWN_VARIABLES, ()))
    check_unweighted({name: array for name, array in arrays.items() if name not in known})
    return stack_draws(arrays)


def check_unweighted(series: Mapping[str, Any]) -> None:
    for name, values in series.items():
        array = to_array(name, values)
        if array.ndim == 2 and is_numeric(array):
            stack_draws({name: array}).check_unweighted()


def by_chain(labelled: Any) -> Any:
    if not {"chain", "draw"} <= set(labelled.dims):
        raise InputError(f"'{labelled.name}' needs the dimensions chain and draw")
    return labelled.transpose("chain", "draw", ...)


def split_chains(table: dict[str, Any]) -> dict[str, Array]:
    """The columns of a tidy table as (chain, draw) arrays."""
    chain_name = next((name for name in ("chain", ".chain", "walker") if name in table), None)
    if chain_name is None:
        raise InputError("a table of draws needs a column 'chain'; add one, or give an array")
    draw_name = {"chain": "draw", ".chain": ".iteration", "walker": "step"}[chain_name]
    labels = to_array(chain_name, table.pop(chain_name))
    if labels.dtype.kind == "O":
        labels = labels.astype(str)
    _, chain, lengths = np.unique(labels, return_inverse=True, return_counts=True)
    if len(set(lengths)) != 1:
        raise InputError(f"the chains must be equally long, and have {lengths!s:.80} rows")
    draw = to_numbers(draw_name, table.pop(draw_name, np.arange(len(chain))))
    rows = np.lexsort((draw, chain)).reshape(len(lengths), -1)
    if np.any(np.diff(draw[rows]) == 0):
        raise InputError(
            f"a {draw_name} occurs twice in one chain; give each chain once, with its own label"
        )
    return {name: to_numbers(name, column)[rows] for name, column in table.items()}


def stack_draws(variables: Mapping[str, Any]) -> _core.Draws:
    arrays = {name: to_numbers(name, value) for name, value in variables.items()}
    if len({array.shape[:2] for array in arrays.values()}) != 1 or any(
        array.ndim < 2 for array in arrays.values()
    ):
        shapes = {name: array.shape for name, array in arrays.items()}
        raise InputError(
            f"draws must all have the shape (chains, draws, ...), and have {shapes!s:.200}"
        )
    names, scalars = [], []
    for name, array in arrays.items():
        for index in np.ndindex(array.shape[2:]):
            names.append(f"{name}[{','.join(map(str, index))}]" if index else name)
            scalars.append(array[(..., *index)])
    return _core.Draws(names, np.array(scalars))
