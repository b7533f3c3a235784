"""The public calls."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._data import is_path, to_data, to_numbers, to_starts
from ._draws import to_native_draws
from ._errors import ConvergenceWarning, InputError
from ._function import Bound, LogDensity, Parameters, use_function
from ._records import Device, reader
from ._results import (
    CalibrateResult,
    Diagnosis,
    GroupedResult,
    OptimizeResult,
    SampleResult,
    StudyResult,
)

Model = str | os.PathLike[str] | LogDensity
MOST_GROUPS_NAMED = 10


class Progress(NamedTuple):
    """What a `progress` function is given, about ten times a second."""

    phase: str
    fraction: float
    steps: int
    seconds: float


def option_text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, (list, tuple, np.ndarray, np.generic)):
        value = np.asarray(value).tolist()
    return json.dumps(value) if isinstance(value, (list, bool)) else str(value)


def whole_number(name: str, value: Any, most: float = 1e15) -> int:
    number = to_numbers(name, value)
    if number.ndim > 0 or not 1 <= number <= most or number % 1:
        raise InputError(f"{name} cannot be {value!r:.80}; give a whole number from 1 to {most:g}")
    return int(number)


def prepare(
    model: Model,
    data: Any,
    by: str | None = None,
    /,
    *,
    parameters: Parameters | None = None,
    ndim: int | None = None,
    bounds: Sequence[Bound] | None = None,
    init: Any = None,
    trace: bool = True,
    progress: bool | Callable[[Progress], object] = True,
    **options: object,
) -> _core.Job:
    if callable(progress):
        job = _core.Job(bool(trace), lambda *fields: progress(Progress(*fields)))
    else:
        job = _core.Job(bool(trace), bool(progress))
    for name, value in options.items():
        if value is not None:
            job.set_option(name, option_text(value))

    names = None
    if callable(model):
        if data is not None:
            raise InputError("a function takes no data; let it refer to its data, as a closure")
        names = use_function(job, model, parameters, ndim, bounds)
    elif not is_path(model):
        raise InputError(
            f"a model cannot be of type {type(model).__name__}; give a path, source or a function"
        )
    elif any(value is not None for value in (parameters, ndim, bounds)):
        raise InputError("parameters, ndim and bounds are for a function; a model declares its own")
    elif isinstance(model, str) and {"{", "\n"} & set(model) and not os.path.exists(model):
        job.use_source(model, to_data(data, by))
    else:
        job.use_file(model, to_data(data, by))

    if is_path(init):
        job.set_option("init", option_text(init))
    elif init is not None:
        job.set_init(to_starts(init, names))
    return job


def warn_unconverged(result: SampleResult | GroupedResult) -> None:
    if isinstance(result, SampleResult):
        subject, reasons = "the run", result.reasons
    else:
        failed = [item for item in result.groups.items() if not item[1].converged]
        subject = f"{len(failed)} of {len(result.groups)} data sets"
        reasons = [f"{label!r}: {' | '.join(x.reasons)}" for label, x in failed[:MOST_GROUPS_NAMED]]
    warning = ConvergenceWarning(
        "\n  - ".join([f"{subject} did not converge; do not trust the numbers", *reasons])
    )
    warning.result = result
    # With no registry, the same warning from a later run is shown again.
    caller = sys._getframe(1).f_back or sys._getframe(1)
    warnings.warn_explicit(
        warning,
        ConvergenceWarning,
        caller.f_code.co_filename,
        caller.f_lineno,
        caller.f_globals.get("__name__", "__main__"),
    )


@overload
def sample(model: Model, data: Any = None, *, by: None = None, **options: Any) -> SampleResult: ...
@overload
def sample(model: Model, data: Any = None, *, by: str, **options: Any) -> GroupedResult: ...
def sample(
    model: Model, data: Any = None, *, by: str | None = None, **options: Any
) -> SampleResult | GroupedResult:
    """Summarises a posterior. If it did not converge, a ConvergenceWarning gives the reasons.

    model: The path or source of a model file. Or a function from points, of shape
        (count, parameters), to their log-densities, of shape (count,).
    data: A dict of numbers and arrays, a pandas table, a path, or a list of these.
    by: A column of labels. Each label gets its own posterior.
    options: Those of the command line, such as `chains=4096` or `max_time=60`, and also:
        init: Starts by name, as a dict, a list of dicts or a path. For a function, an array too.
        parameters: A function's names, or a dict from each name to its (lower, upper) bounds.
        ndim: A function's number of parameters, if they have no names.
        bounds: A (lower, upper) pair for each of a function's parameters. None is no bound.
        progress: False hides the bar on a terminal. A function is called with a Progress.
        trace: False leaves out the traces that `save_report` plots.
    """
    by = None if by is None else str(by)
    job = prepare(model, data, by, **options)
    result = SampleResult(job.sample()) if by is None else GroupedResult(job.sample_by(by))
    if not result.converged:
        warn_unconverged(result)
    return result


def calibrate(
    model: Model,
    data: Any = None,
    *,
    step_sizes: tuple[float, float, int],
    seeds: int = 16,
    precondition: bool = False,
    **options: Any,
) -> CalibrateResult:
    """Measures efficiency over a logarithmic grid, `step_sizes=(low, high, count)`.

    Each size is run with `seeds` seeds. With `precondition` it scales the tuned covariance in
    place of the identity. The other arguments are those of `sample`.
    """
    if not isinstance(step_sizes, tuple) or len(step_sizes) != 3:
        raise InputError(
            f"step_sizes cannot be {step_sizes!r:.80}; give a tuple (low, high, count)"
        )
    low, high, _ = map(float, to_numbers("step_sizes", step_sizes))
    count = whole_number("the count of step_sizes", step_sizes[2], 1e9)
    job = prepare(model, data, **options)
    return CalibrateResult(
        job.calibrate(low, high, count, whole_number("seeds", seeds), bool(precondition))
    )


def study(
    model: Model,
    data: Any = None,
    *,
    at: ArrayLike,
    seeds: int = 100,
    vary: Mapping[str, Iterable[object]] | None = None,
    truth: Mapping[str, ArrayLike] | None = None,
    **options: Any,
) -> StudyResult:
    """Measures error against the run lengths in `at`, over `seeds` seeds.

    vary: Values of options or of data, as in `{"move": ["gaussian", "uniform"]}`.
    truth: True means, as in `{"mu": 0, "x[*]": 1, "z": [1, 2]}`.

    The other arguments are those of `sample`.
    """
    axes = []
    for name, values in (vary or {}).items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"vary gives '{name}' {values!r:.80}; give a list of values")
        axes.append((name, [option_text(value) for value in values]))
    means = [
        (f"{name}[{','.join(map(str, index))}]" if index else name, float(mean))
        for name, value in (truth or {}).items()
        for index, mean in np.ndenumerate(to_numbers(name, value))
    ]
    lengths = [whole_number("at", length) for length in np.ravel(at).tolist()]
    job = prepare(model, data, **options)
    return StudyResult(job.study(whole_number("seeds", seeds), lengths, axes, means))


def optimize(model: Model, data: Any = None, **options: Any) -> OptimizeResult:
    """Finds the mode on the natural scale. The arguments are those of `sample`."""
    return OptimizeResult(prepare(model, data, **options).optimize())


def diagnose(
    draws: Any, *, superchains: int | None = None, threads: int | None = None
) -> Diagnosis:
    """Computes R-hat and effective sample sizes of draws from any sampler.

    draws: An array of shape (chain, draw, ...), a dict of such arrays, ArviZ's data, a table with
        a column `chain`, a SampleResult, a path, or a list of paths.
    superchains: The number of sets of consecutive chains that shared a start, for nested R-hat.
    """
    job = _core.Job(False, False)
    for name, value in (("superchains", superchains), ("threads", threads)):
        if value is not None:
            job.set_option(name, option_text(value))
    native = to_native_draws(draws.draws if isinstance(draws, SampleResult) else draws)
    return Diagnosis(job.diagnose(native))


def devices() -> list[Device]:
    """The devices that can run chains, or why they cannot."""
    return [reader(Device)(device) for device in json.loads(_core.devices())["devices"]]
