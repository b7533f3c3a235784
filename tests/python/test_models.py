"""Model files from Python: the same answers as the program, from data in Python's forms."""

import json
import warnings

import manychain
import numpy as np
import pandas as pd
import pytest

SHORT = {"chains": 16, "warmup": 50, "steps": 50}
short_runs = pytest.mark.filterwarnings("ignore::manychain.ConvergenceWarning")


def answer(text):
    fields = json.loads(text)
    return {key: fields[key] for key in fields.keys() - {"seconds", "steps_per_second"}}


def means(result):
    return {name: variable.mean for name, variable in result.variables.items()}


def test_sample_equals_the_program(fitted, command, schools):
    data = schools.with_suffix(".json")
    printed = command("sample", schools, "--data", data, "--seed", 3, "--keep", 20000, "--json")
    assert answer(fitted.to_json()) == answer(printed)
    assert json.loads(printed).keys() <= vars(fitted).keys()
    assert fitted.converged
    assert fitted.variables["mu"].mean == json.loads(printed)["variables"]["mu"]["mean"]
    assert np.isnan(fitted.variables["mu"].rhat_nested)
    assert fitted.seconds.total > 0
    assert repr(fitted).startswith("Converged.")


@pytest.mark.parametrize(
    ("call", "keywords", "words"),
    [
        (
            "calibrate",
            {"step_sizes": (0.1, 2, 3), "seeds": 2, "steps": 200},
            "--step-sizes 0.1:2:3 --seeds 2 --steps 200",
        ),
        (
            "study",
            {
                "at": [50, 1e2],
                "seeds": np.int64(3),
                "vary": {"step_size": np.array([0.5, 1.5])},
                "truth": {"mu": 4.4, "z": np.zeros(2)},
            },
            "--at 50,100 --seeds 3 --vary step_size=0.5,1.5 --truth mu=4.4,z[0]=0,z[1]=0",
        ),
        ("optimize", {"steps": 300}, "--steps 300"),
    ],
)
def test_other_calls_equal_the_program(call, keywords, words, command, schools, tmp_path):
    data = schools.with_suffix(".json")
    result = getattr(manychain, call)(schools, data, chains=8, **keywords)
    printed = command(call, schools, "--data", data, "--chains", 8, *words.split(), "--json")
    assert answer(result.to_json()) == answer(printed)
    table = result.to_pandas()
    if call == "optimize":
        assert table.loc["mu", "mode"] == result.mode["mu"]
        return
    if call == "study":
        assert table.loc[("1.5", 100, "mu"), "bias"] == result.rows[3].variables["mu"].bias
    else:
        assert list(table["esjd"]) == [row.esjd for row in result.rows]
    result.save_report(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text().lower().startswith("<!doctype html>")


@short_runs
def test_every_form_of_data_gives_the_same_answer(schools, schools_data):
    y, sigma = np.array(schools_data["y"]), np.array(schools_data["sigma"])
    table = pd.DataFrame(schools_data).assign(
        name=list("abcdefgh"), note=None, day=pd.date_range("2020-01-01", periods=8)
    )
    forms = [
        schools.with_suffix(".json"),
        {"y": y.astype(">f4"), "sigma": np.repeat(sigma, 2)[::2], "unused": "text"},
        {"y": np.ma.array(y), "sigma": pd.Series(sigma, index=range(8, 0, -1))},
        table,
        table.convert_dtypes(),
        table.set_index("y"),
        table.astype({"y": "category", "sigma": object}),
        np.rec.fromarrays([y, sigma], names="y,sigma"),
        [str(schools.with_suffix(".json")), {"y": y + 1}, table[["y"]]],
    ]
    expected = means(manychain.sample(schools, schools_data, **SHORT))
    for form in forms:
        assert means(manychain.sample(schools, form, **SHORT)) == expected
    assert means(manychain.sample(schools, {"y": y + 1, "sigma": sigma}, **SHORT)) != expected


def test_source_text_with_a_matrix():
    source = """void model(Model& m) {
      auto a = m.data("a");
      real x = m.param("x");
      m += normal_lpdf(x, a(0, 1), m.scalar("sd"));
      for (int i = 0; i < 2; ++i) {
        m.derived("pair", i, x + i);
        for (int j = 0; j < 3; ++j) m.derived("grid", i, j, x + a(i, j));
        for (int j = 0; j <= i; ++j) m.derived("half", i, j, x);
      }
    }"""
    a = np.asfortranarray([[1.0, 20, 3], [4, 5, 6]])
    result = manychain.sample(source, {"a": a, "sd": 0.5}, chains=64, ess=1000)
    x, draws = result.variables["x"], result.draws
    assert abs(x.mean - 20) < 5 * x.mcse_mean
    assert list(draws) == ["x", "pair", "grid", "half[0,0]", "half[1,0]", "half[1,1]"]
    np.testing.assert_allclose(draws["grid"], draws["x"][..., None, None] + a)
    np.testing.assert_allclose(draws["pair"], draws["x"][..., None] + [0, 1])


@pytest.mark.parametrize(
    "y",
    [
        [28, 8, None, 7, -1, 1, 18, 12],
        np.array([28, 8, np.nan, 7, -1, 1, 18, 12]),
        np.ma.masked_equal([28, 8, -3, 7, -1, 1, 18, 12], -3),
        pd.Series([28, 8, pd.NA, 7, -1, 1, 18, 12], dtype="Int64"),
        pd.Series([28, 8, pd.NA, 7, -1, 1, 18, 12], dtype=object),
    ],
)
def test_a_missing_value_is_named(y, schools, schools_data):
    with pytest.raises(manychain.InputError, match=r"'y' has a missing value.* row 3"):
        manychain.sample(schools, {**schools_data, "y": y})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"chainz": 4}, "'chainz' is not an option"),
        ({"chains": 2.5}, "chains cannot be '2.5'"),
        ({"seed": -1}, "seed cannot be '-1'"),
        ({"model": "absent.cpp"}, "absent.cpp"),
        ({"model": "void model(Model& m) { oops; }"}, "oops"),
        ({"model": 7}, "a model cannot be of type int"),
        ({"data": np.zeros(3)}, "data cannot be of type ndarray"),
        ({"data": {"y": [[1], [2, 3]]}}, "rows of 'y' differ"),
        ({"data": {"y": np.full(8, 1j), "sigma": np.ones(8)}}, "'y' has the text '1j'"),
        ({"data": pd.DataFrame([[1, 2]], columns=["y", "y"])}, "more than one column 'y'"),
        ({"init": {"nu": 1}}, "'nu', which is not a parameter"),
        ({"init": [0.0] * 10}, "starts by name"),
        ({"ndim": 2}, "are for a function"),
    ],
)
def test_bad_input_is_a_value_error(change, message, schools, schools_data):
    with pytest.raises(ValueError, match=message) as caught:
        manychain.sample(**{"model": schools, "data": schools_data, **change})
    assert isinstance(caught.value, manychain.InputError)


@short_runs
def test_every_form_of_init(schools, schools_data, tmp_path):
    starts = [{"mu": mu, "tau": 2, "z": [0] * 8} for mu in (100, -100)]
    (tmp_path / "starts.json").write_text(json.dumps(starts))
    stacked = {"mu": [100, -100], "tau": 2, "z": np.zeros((2, 8))}
    for init in (starts, stacked, tmp_path / "starts.json"):
        result = manychain.sample(
            schools, schools_data, init=init, warmup=0, steps=4, no_search=True
        )
        np.testing.assert_allclose(result.draws["mu"][:, 0], [100, -100], atol=20)


def test_every_unconverged_run_warns(schools, schools_data):
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("default")
        for _ in range(2):
            result = manychain.sample(schools, schools_data, **SHORT)
    assert [(w.category, w.filename) for w in seen] == 2 * [
        (manychain.ConvergenceWarning, __file__)
    ]
    assert result.reasons[0] in str(seen[1].message)
    assert seen[1].message.result is result
    assert repr(result).startswith("NOT CONVERGED")


@pytest.mark.parametrize("labels", [["a", "b"], [2**60, 2**60 + 1], [7, 8]])
def test_by_gives_each_label_its_answer(labels, schools, schools_data):
    clean = pd.DataFrame(schools_data)
    broken = clean.assign(y=clean.y.where(clean.y < 20))
    table = pd.concat([clean.assign(site=labels[0]), broken.assign(site=labels[1])])
    with pytest.warns(manychain.ConvergenceWarning, match="1 of 2 data sets(?s:.*)missing value"):
        result = manychain.sample(schools, table, by="site", ess=1000)
    assert list(result.groups) == [str(label) for label in labels]
    good = result.groups[str(labels[0])]
    assert abs(good.variables["mu"].mean - 4.4) < 5 * good.variables["mu"].mcse_mean + 0.05
    assert list(result.to_pandas()["converged"]) == [True] * len(good.variables) + [False]
