"""NumPy functions as log-densities."""

import contextlib
import shutil
from pathlib import Path

import manychain
import numpy as np
import pytest

SHORT = {"chains": 16, "warmup": 10, "steps": 10}
pytestmark = pytest.mark.filterwarnings("ignore::manychain.ConvergenceWarning")


def normal(points):
    return -0.5 * (points**2).sum(axis=1)


def test_bounded_parameters_have_the_right_moments():
    def gamma_beta_normal(points):
        rate, share, shift = points.T
        return 2 * np.log(rate) - rate + np.log(share) + 2 * np.log1p(-share) - (shift - 5) ** 2 / 2

    parameters = {"rate": (0, None), "share": (0, 1), "shift": None}
    result = manychain.sample(gamma_beta_normal, parameters=parameters)
    assert result.converged
    for name, mean, sd in [("rate", 3, 3**0.5), ("share", 0.4, 0.2), ("shift", 5, 1)]:
        found = result.variables[name]
        assert abs(found.mean - mean) < 5 * found.mcse_mean < 0.05 * sd
        assert found.sd == pytest.approx(sd, rel=0.05)


def test_bounds_and_starts_as_arrays():
    starts = np.linspace([10, 20], [500, 900], 8)
    seen = []
    bounds = np.array([[0, np.inf], [0, 1000]])
    result = manychain.sample(
        lambda x: seen.append(x) or normal(x), bounds=bounds, init=starts, warmup=0, steps=4
    )
    np.testing.assert_allclose(seen[0], starts)
    assert result.draws["x"].shape == (8, 4, 2)


def test_the_function_may_keep_and_change_its_points():
    kept = []

    def hoarder(points):
        values = normal(points)
        points[:] = len(kept)
        kept.append(points)
        return list(values)

    result = manychain.sample(hoarder, ndim=2, **SHORT)
    assert all((points == i).all() for i, points in enumerate(kept))
    assert np.array_equal(result.draws["x"], manychain.sample(normal, ndim=2, **SHORT).draws["x"])


def test_an_exception_arrives_as_itself():
    mine, calls = LookupError("mine"), []

    def failing(points):
        calls.append(0)
        if len(calls) == 7:
            raise mine
        return normal(points)

    with pytest.raises(LookupError) as caught:
        manychain.sample(failing, ndim=2)
    assert caught.value is mine
    assert caught.traceback[-1].name == "failing"
    assert len(calls) == 7


def test_nan_and_masked_values_reject():
    result = manychain.sample(
        lambda x: np.ma.log(x[:, 0]) - x[:, 0], parameters=["a"], init=[1.0], **SHORT
    )
    assert result.nan_count > 0
    assert result.first_nan["a"] < 0 < result.draws["a"].min()


@pytest.mark.parametrize(
    ("function", "keywords", "message"),
    [
        (lambda x: -(x**2).sum(), {"ndim": 2}, r"shape \(\) for points of shape \(16, 2\)"),
        (lambda x: -(x**2), {"ndim": 1}, r"shape \(16, 1\) .* \(16,\)"),
        (lambda x: None, {"ndim": 1}, "returned None"),
        (lambda x: 1j * x[:, 0], {"ndim": 1}, "complex128"),
        (normal, {}, "ndim=2"),
        (normal, {"ndim": 0}, "ndim cannot be 0"),
        (normal, {"parameters": "ab"}, "list of names"),
        (normal, {"parameters": ["a", "a"]}, "'a'"),
        (normal, {"parameters": ["a"], "ndim": 2}, "ndim is 2"),
        (normal, {"ndim": 2, "bounds": [(0, 1)]}, "1 bounds for 2"),
        (normal, {"ndim": 2, "bounds": (0, 1)}, "give a pair"),
        (normal, {"parameters": {"a": (1, 0)}}, "bounds of 'a'"),
        (normal, {"ndim": 2, "init": [1, 2, 3]}, r"shape \(3,\)"),
        (normal, {"ndim": 2, "data": {"y": 1}}, "takes no data"),
    ],
)
def test_mistakes_are_explained(function, keywords, message):
    with pytest.raises(manychain.InputError, match=message):
        manychain.sample(function, **keywords, **SHORT)


def test_optimize():
    result = manychain.optimize(lambda x: normal(x - [3, -2]), parameters=["a", "b"], chains=16)
    assert result.mode == pytest.approx({"a": 3, "b": -2}, abs=0.01)


def test_each_parameter_may_have_huge_or_infinite_bounds():
    bounds = [(-1.7e308, 1.7e308), (0, 1e30), (-np.inf, 0)]
    result = manychain.sample(lambda x: -np.abs(x).sum(axis=1), bounds=bounds, seed=1)
    assert result.converged
    for variable, truth in zip(result.variables.values(), (0, 1, -1)):
        assert variable.mean == pytest.approx(truth, abs=5 * variable.mcse_mean)


@pytest.mark.parametrize("chains", [3, 100])
def test_the_search_finds_a_far_mode_with_one_point_for_each_chain_in_every_call(chains):
    sizes = set()

    def two_modes(points):
        sizes.add(len(points))
        return np.logaddexp(normal(points), normal(points - 500))

    result = manychain.sample(two_modes, ndim=1, chains=chains, ess=1000)
    assert sizes == {chains} and result.modes == 2
    assert abs(result.variables["x[0]"].mean - 250) < 5 * result.variables["x[0]"].mcse_mean


def test_chains_that_release_0_1_measured_from_huge_bounds_go_on_from_where_they_were(tmp_path):
    calls = []

    def log_density(points):
        calls.append(points.copy())
        x, s = points.T
        return 4 * np.log(s) - 2 * s - (x - 0.7) ** 2 / 2

    file = shutil.copy(Path(__file__).parents[1] / "released/0.1.0/vast-callback.ckpt", tmp_path)
    parameters = {"x": (-1e12, 1e12), "s": (0, 1e30)}
    with np.errstate(all="ignore"):
        result = manychain.sample(
            log_density, parameters=parameters, chains=32, keep=0, checkpoint=file
        )
    assert result.converged
    for starts, (name, mean) in zip(calls[0].T, {"x": 0.7, "s": 2.5}.items(), strict=True):
        found = result.variables[name]
        assert abs(found.mean - mean) < 4.5 * found.mcse_mean
        assert abs(starts - mean).max() < 5 * found.sd


def test_a_resumed_search_evaluates_nothing_twice(tmp_path):
    def calls_of(**options):
        calls = []
        with contextlib.suppress(manychain.Stopped):
            manychain.sample(lambda x: calls.append(0) or normal(x), ndim=2, **SHORT, **options)
        return len(calls)

    saving = {"checkpoint": tmp_path / "run.ckpt"}
    cuts = [calls_of(**saving, max_time=1e-9) for _ in range(30)]
    checks = (
        30  # each resumed run evaluates a few saved points, to see that the function is the same
    )
    assert sum(cuts) + calls_of(**saving) == calls_of() + checks
