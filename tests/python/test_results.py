"""Results in NumPy, pandas, ArviZ and files, and draws on their way back in."""

import ast
import gc
import pickle
from pathlib import Path

import arviz
import manychain
import numpy as np
import pandas as pd
import pytest


def test_draws_are_views_that_outlive_the_result(schools, schools_data, fitted):
    result = manychain.sample(schools, schools_data, seed=3, keep=20000, trace=False)
    theta = result.draws["theta"]
    assert np.shares_memory(theta, result._native.draws.values())
    assert not theta.flags.writeable
    del result
    gc.collect()
    manychain.sample(schools, schools_data, seed=4, keep=20000)
    draws = fitted.draws
    assert np.array_equal(theta, draws["theta"])
    expected = draws["mu"][..., None] + draws["tau"][..., None] * draws["z"]
    np.testing.assert_allclose(theta, expected, atol=1e-10)
    assert np.array_equal(draws["z[3]"], draws["z"][..., 3])


def test_arviz_gets_what_the_file_holds(fitted, tmp_path):
    fitted.save_draws(tmp_path / "run.nc")
    direct, saved = fitted.to_arviz(), arviz.from_netcdf(tmp_path / "run.nc")
    assert type(direct) is type(saved)
    assert direct.posterior.equals(saved.posterior)
    assert direct.sample_stats.equals(saved.sample_stats)
    assert direct.posterior.attrs.items() <= saved.posterior.attrs.items()
    ess = float(arviz.ess(direct, var_names=["tau"])["tau"])
    assert ess == pytest.approx(manychain.diagnose(fitted).variables["tau"].ess_bulk, rel=0.01)


def test_pandas_gets_what_the_files_hold(fitted, tmp_path):
    fitted.save_summary(tmp_path / "summary.csv")
    fitted.save_draws(str(tmp_path / "draws.csv"))
    summary, draws = fitted.summary(), fitted.draws.to_pandas()
    saved = pd.read_csv(tmp_path / "summary.csv", index_col="variable")
    pd.testing.assert_frame_equal(summary, saved[summary.columns])
    saved = pd.read_csv(tmp_path / "draws.csv", index_col=["chain", "draw"])
    pd.testing.assert_frame_equal(draws, saved[draws.columns])
    with pytest.raises(manychain.InputError, match="absent"):
        fitted.save_report(tmp_path / "absent" / "page.html")


def test_diagnose_takes_every_form(fitted, tmp_path, command):
    fitted.save_draws(tmp_path / "run.nc")
    printed = command("diagnose", "run.nc", "--json")
    table = fitted.draws.to_pandas()
    forms = [
        fitted,
        dict(fitted.draws),
        fitted.to_arviz(),
        table,
        table.reset_index().sample(frac=1, random_state=0),
        tmp_path / "run.nc",
        [str(tmp_path / "run.nc")],
    ]
    for form in forms:
        assert manychain.diagnose(form).to_json() == printed.strip()
    plain = manychain.diagnose(fitted.draws["z"], superchains=4)
    assert plain.variables["x[2]"].rhat == manychain.diagnose(fitted).variables["z[2]"].rhat
    assert plain.to_pandas().loc["x[2]", "rhat_nested"] >= 1


@pytest.mark.parametrize(
    ("draws", "message"),
    [
        (np.zeros(9), "chains, draws"),
        ({"a": np.zeros((2, 9)), "b": np.zeros((2, 8))}, "chains, draws"),
        (pd.DataFrame({"a": [1.0, 2]}), "column 'chain'"),
        (pd.DataFrame({"chain": [0, 0, 1], "a": [1.0, 2, 3]}), "equally long"),
        ({"a": [["x"]]}, "real numbers"),
    ],
)
def test_diagnose_explains_mistakes(draws, message):
    with pytest.raises(manychain.InputError, match=message):
        manychain.diagnose(draws)


def test_diagnose_refuses_weights_and_copies_in_memory(fitted):
    import pandas

    table = fitted.draws.to_pandas()
    mu = fitted.draws["mu"]
    weighted = fitted.to_arviz()
    weighted.sample_stats["log_weight"] = ("chain", "draw"), mu
    for draws, message in [
        (table.assign(weight=table["tau"]), "'weight' in the table seems to hold weights"),
        ({"mu": mu, "log_weights": mu}, "seems to hold weights"),
        (weighted, "seems to hold weights"),
        (mu[[0, 1, 0]], "chain 3 has the same draws as chain 1"),
        (pandas.concat([table, table]), "occurs twice in one chain"),
    ]:
        with pytest.raises(manychain.InputError, match=message):
            manychain.diagnose(draws)
    walkers = table.rename_axis(["walker", "step"])
    assert manychain.diagnose(walkers).to_json() == manychain.diagnose(table).to_json()


def test_each_reason_has_a_kind(schools, schools_data):
    with pytest.warns(manychain.ConvergenceWarning):
        result = manychain.sample(schools, schools_data, steps=20, ess=1e6)
    assert result.reason_kinds == [reason.split(":")[0] for reason in result.reasons]


def test_results_can_be_pickled(fitted, tmp_path):
    copy = pickle.loads(pickle.dumps(fitted))
    assert repr(copy) == repr(fitted)
    assert copy.summary().equals(fitted.summary())
    assert np.array_equal(copy.draws["z"], fitted.draws["z"])
    with pytest.raises(manychain.Error, match="save from the original"):
        copy.save_draws(tmp_path / "run.nc")


def test_the_stub_names_what_the_extension_has():
    stub = ast.parse(Path(manychain.__file__).with_name("_core.pyi").read_text())
    definitions = {node.name: node for node in stub.body if hasattr(node, "name")}

    def members(name):
        node = definitions[name]
        own = {member.name for member in node.body if hasattr(member, "name")}
        return own.union(*(members(base.id) for base in getattr(node, "bases", ())))

    def public(names):
        return {name for name in names if not name.startswith("_")}

    assert public(definitions) == public(dir(manychain._core))
    for name in public(definitions):
        assert public(members(name)) == public(dir(getattr(manychain._core, name)))
