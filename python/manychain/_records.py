"""The objects of the library's JSON, with their keys as attributes."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace, UnionType
from typing import Any, get_args, get_origin, get_type_hints


class Record(SimpleNamespace):
    """A subclass's annotations say what each key becomes. An undefined float is NaN."""

    def _fill(self, fields: dict[str, Any]) -> None:
        readers = field_readers(type(self))  # type: ignore[arg-type]
        vars(self).update(
            {key: readers[key](value) if key in readers else value for key, value in fields.items()}
        )


@cache
def field_readers(record: type[Record]) -> dict[str, Callable[[Any], Any]]:
    return {key: reader(hint) for key, hint in get_type_hints(record).items()}


def reader(hint: Any) -> Callable[[Any], Any]:
    origin = get_origin(hint)
    if hint is float:
        return lambda value: math.nan if value is None else float(value)
    if origin is UnionType:
        present = reader(get_args(hint)[0])
        return lambda value: None if value is None else present(value)
    if origin is list:
        item = reader(get_args(hint)[0])
        return lambda values: [item(value) for value in values]
    if origin is dict:
        entry = reader(get_args(hint)[1])
        return lambda values: {key: entry(value) for key, value in values.items()}
    if not issubclass(hint, Record):
        return lambda value: value

    def read_record(fields: dict[str, Any]) -> Record:
        record: Record = hint()
        record._fill(fields)
        return record

    return read_record


class Variable(Record):
    mean: float
    sd: float
    mcse_mean: float
    q025: float
    q05: float
    q50: float
    q95: float
    q975: float
    ess: float
    rhat: float
    rhat_nested: float
    tail_shape: float


class Posterior(Record):
    seed: int
    warmup: int
    steps: int
    acceptance: float
    converged: bool
    reasons: list[str]
    reason_kinds: list[str]
    nan_count: int
    first_nan: dict[str, float] | None
    variables: dict[str, Variable]
    modes: int | None


class Seconds(Record):
    compile: float
    warmup: float
    sampling: float
    host: float
    total: float


class RunInfo(Record):
    device: str
    device_name: str
    chains: int
    options: dict[str, str]
    steps_per_second: float
    seconds: Seconds
    notes: list[str]


class Tempering(Record):
    inverse_temperatures: list[float]
    swap_rates: list[float]
    round_trips: int


class CalibrateRow(Record):
    step_size: float
    acceptance: float
    acceptance_se: float
    esjd: float
    esjd_se: float
    ess_per_step: float
    ess_per_step_se: float
    remark: str


class BestStep(Record):
    step_size: float
    low: float
    high: float
    at_edge: bool


class StudyVariable(Record):
    mean: float
    sd_of_means: float
    mean_mcse: float
    rhat_median: float
    rhat_q05: float
    rhat_q95: float
    bias: float
    rmse: float
    coverage: float
    withheld_fraction: float


class StudyRow(Record):
    settings: dict[str, str]
    steps: int
    converged_fraction: float
    variables: dict[str, StudyVariable]


class VariableDiagnosis(Record):
    mean: float
    sd: float
    q05: float
    q50: float
    q95: float
    rhat: float
    rhat_basic: float
    ess_bulk: float
    ess_tail: float
    ess_mean: float
    mcse_mean: float
    rhat_nested: float
    notes: list[str]


class Device(Record):
    kind: str
    name: str
    usable: bool
    detail: str
