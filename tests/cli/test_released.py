"""What a release stored opens in every later one.

A release has a folder in tests/released, and may have one in ../shared/released. `runs.json` there
gives each checkpoint's command and the result of the same run left alone.
"""

import json
import math
import re
import shutil
import tarfile

import pytest
from conftest import ROOT, SHARED, absent

OWN = ROOT / "tests" / "released"
CHECKPOINT = ("--checkpoint", "run.ckpt")
ONE_LAUNCH = (*CHECKPOINT, "--max-time", 1e-9)
RELEASES = [*sorted(OWN.glob("[0-9]*")), *sorted(SHARED.glob("released/[0-9]*"))]
WITHOUT_SHARED = [] if SHARED.is_dir() else [pytest.param(None, id="shared", marks=absent(SHARED))]


def label(release):
    return release.name if release.parent == OWN else f"shared-{release.name}"


def stored_runs(finished):
    return [
        pytest.param({**run, "name": name, "release": release}, id=f"{label(release)}-{name}")
        for release in RELEASES
        for name, run in json.loads((release / "runs.json").read_text()).items()
        if run["finished"] == finished
    ] + WITHOUT_SHARED


def unpack(manychain, run):
    """Copies a run's inputs and its checkpoint into the folder, and returns its command."""
    words = run["command"].split()
    for word in words:
        if (run["release"] / word).is_file() and not word.startswith("draws."):
            shutil.copyfile(run["release"] / word, manychain.folder / word)
    name = f"{run['name']}.ckpt"
    if (run["release"] / name).exists():
        stored = (run["release"] / name).read_bytes()
    else:
        with tarfile.open(run["release"] / "checkpoints.tar.xz") as archive:
            stored = archive.extractfile(name).read()
    (manychain.folder / "run.ckpt").write_bytes(stored)
    return (*words, "--device", "cpu")


def status_of(result):
    return 0 if result.get("converged", True) else 3


def assert_holds(result, stored, where="result"):
    """Every stored value is there again. A later release may add keys, and what it computes from
    the stored numbers may differ in the last digits."""
    if isinstance(stored, dict):
        assert [key for key in result if key in stored] == list(stored), where
        for key in stored:
            assert_holds(result[key], stored[key], f"{where}.{key}")
    elif isinstance(stored, list):
        assert len(result) == len(stored), where
        for i, item in enumerate(stored):
            assert_holds(result[i], item, f"{where}[{i}]")
    else:
        same = pytest.approx(stored, rel=1e-12, abs=0) if isinstance(stored, float) else stored
        assert result == same, where


def assert_close(new, old, key, error, limit=4.5):
    """`error` gives the standard error of `key` in either record."""
    assert abs(new[key] - old[key]) <= limit * math.hypot(error(new), error(old)), (key, new, old)


def assert_posteriors_agree(new, old):
    assert new["converged"] == old["converged"], new["reasons"]
    assert list(new["variables"]) == list(old["variables"])
    assert (new["nan_count"] > 0) == (old["nan_count"] > 0)
    for name, variable in new["variables"].items():
        assert_close(variable, old["variables"][name], "mean", lambda v: v["mcse_mean"])
        # This error of an sd holds up to a kurtosis of 17.
        assert_close(variable, old["variables"][name], "sd", lambda v: 2 * v["mcse_mean"])
        assert variable["q025"] <= variable["mean"] <= variable["q975"]


def assert_samples_agree(new, old, _):
    if "groups" not in old:
        return assert_posteriors_agree(new, old)
    assert list(new["groups"]) == list(old["groups"])
    for name, group in new["groups"].items():
        assert_posteriors_agree(group, old["groups"][name])


def assert_studies_agree(new, old, seeds):
    for row, old_row in zip(new["rows"], old["rows"], strict=True):
        assert (row["settings"], row["steps"]) == (old_row["settings"], old_row["steps"])
        for name, old_variable in old_row["variables"].items():
            variable = row["variables"][name]
            assert_close(variable, old_variable, "mean", lambda v: v["mean_mcse"] / seeds**0.5)


def assert_calibrations_agree(new, old, seeds):
    assert (new["steps"], new["preconditioned"]) == (old["steps"], old["preconditioned"])
    # Errors across a few seeds can be small by chance, and one seed has none. No acceptance is
    # known better than if each proposal were an independent trial.
    proposals = seeds * old["chains"] * old["steps"]

    def error(row):
        binomial = math.sqrt(row["acceptance"] * (1 - row["acceptance"]) / proposals)
        return max(row["acceptance_se"] or 0, binomial)

    for row, old_row in zip(new["rows"], old["rows"], strict=True):
        assert row["step_size"] == pytest.approx(old_row["step_size"])
        assert_close(row, old_row, "acceptance", error, limit=6)
        if seeds > 1:
            for key in ("esjd", "ess_per_step"):
                assert_close(row, old_row, key, lambda r, key=key: r[f"{key}_se"], limit=6)


def assert_modes_agree(new, old, _):
    assert new["mode"] == pytest.approx(old["mode"], abs=1e-6)
    assert new["log_density"] == pytest.approx(old["log_density"], abs=1e-9)


AGREEMENT = {
    "sample": assert_samples_agree,
    "study": assert_studies_agree,
    "calibrate": assert_calibrations_agree,
    "optimize": assert_modes_agree,
}


@pytest.mark.parametrize("run", stored_runs(finished=True))
def test_a_finished_run_gives_its_result_again(manychain, run):
    command = unpack(manychain, run)
    # With anything left to compute, the run would stop after one launch.
    result = manychain.json(*command, *ONE_LAUNCH, status=status_of(run["result"]))
    assert_holds(result, run["result"])
    if "draws.csv" in command:
        stored = (run["release"] / "draws.csv").read_text()
        assert (manychain.folder / "draws.csv").read_text() == stored


@pytest.mark.parametrize("run", stored_runs(finished=False))
def test_a_stopped_run_goes_on_and_agrees_with_the_unbroken_one(manychain, run):
    command, old = unpack(manychain, run), run["result"]
    seeds = int(command[command.index("--seeds") + 1]) if "--seeds" in command else 1
    finished = manychain(*command, *CHECKPOINT, "--json", status=status_of(old), timeout=600)
    new = json.loads(finished.stdout)
    assert new["chains"] == old["chains"]
    AGREEMENT[command[0]](new, old, seeds)
    if run.get("stage") == "measuring":
        assert new.get("first_nan") == old.get("first_nan")
    if seeds == 1 and "--by" not in command:
        step = int(re.search(r"went on from step (\d+)", finished.stderr)[1])
        assert (step == run["step"]) if "step" in run else (step > 0)


@pytest.mark.parametrize("run", stored_runs(finished=False))
def test_a_stopped_run_is_not_begun_afresh_and_can_be_saved_again(manychain, run):
    """Notes give no step for a run of several groups, but a fresh one would save other bytes."""
    command, file = unpack(manychain, run), manychain.folder / "run.ckpt"
    manychain(*command, *ONE_LAUNCH, status=(0, 3, 4))
    resumed = file.read_bytes()
    manychain(*command, *ONE_LAUNCH, status=(0, 3, 4))
    afresh = []
    for _ in range(2):
        file.unlink()
        manychain(*command, *ONE_LAUNCH, status=4)
        afresh.append(file.read_bytes())
    assert afresh[0] == afresh[1] != resumed


@pytest.mark.parametrize("file", ["draws.nc", "draws.csv"])
@pytest.mark.parametrize(
    "release", [*(pytest.param(folder, id=label(folder)) for folder in RELEASES), *WITHOUT_SHARED]
)
def test_stored_draws_have_their_stored_diagnostics(manychain, release, file):
    stored = json.loads((release / "draws.diagnose.json").read_text())
    assert_holds(manychain.json("diagnose", release / file), stored)


def test_draws_of_a_density_that_a_release_got_wrong_are_not_built_on(manychain):
    command = "sample miscomputed.cpp --chains 64 --keep 0"
    words = unpack(manychain, {"release": OWN / "0.1.0", "name": "miscomputed", "command": command})
    stored = (manychain.folder / "run.ckpt").read_bytes()
    assert "computed another density" in manychain(*words, *CHECKPOINT, status=2).stderr
    assert (manychain.folder / "run.ckpt").read_bytes() == stored


@pytest.mark.parametrize("stage", ["climbing", "measuring"])
def test_a_run_that_was_measured_from_huge_bounds_is_tuned_again(manychain, stage):
    command = "sample vast.cpp --chains 32 --keep 0"
    words = unpack(
        manychain, {"release": OWN / "0.1.0", "name": f"vast-{stage}", "command": command}
    )
    resumed, afresh = manychain.json(*words, *CHECKPOINT), manychain.json(*words)
    assert any("huge bound" in note for note in resumed["notes"])
    for name, mean in {"x": 0.7, "s": 2.5, "y": -3}.items():
        found = resumed["variables"][name]
        assert abs(found["mean"] - mean) < 4.5 * found["mcse_mean"], name
    assert (resumed["variables"] == afresh["variables"]) == (stage == "climbing")
