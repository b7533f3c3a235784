"""Faults of the process: two runs at once, a full disk, a kill, and more draws than fit."""

import os
import resource
import signal
import time
from pathlib import Path

import pytest

NORMAL = 'void model(Model& m) { m += normal_lpdf(m.param("x"), 0, 1); }\n'
MANY_DERIVED = """void model(Model& m) {
  real x = m.param("x");
  m += normal_lpdf(x, 0, 1);
  for (int i = 0; i < m.integer("n"); ++i) m.derived("d", i, x + i);
}"""
CHECKPOINT = ("--checkpoint", "run.ckpt")
MEGABYTE = 1 << 20


def wait_until(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.005)
    pytest.fail("it never happened")


def peak_bytes(manychain, *arguments):
    manychain("compile", *arguments[:3], "--device", "cpu")  # a compiler's memory would count too
    process = manychain.start("sample", *arguments, "--device", "cpu", stdout=None, stderr=None)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0
    return usage.ru_maxrss * 1024


def test_a_checkpoint_in_use_is_refused_until_its_run_has_ended(manychain):
    model = manychain.write("model.cpp", NORMAL)
    endless = ("sample", model, "--ess", 1e15, "--threads", 1, *CHECKPOINT)
    with manychain.start(*endless, "--checkpoint-interval", 0.05) as first:
        try:
            wait_until((manychain.folder / "run.ckpt").exists)
            second = manychain(*endless, "--max-time", 1e-9, status=2)
        finally:
            first.kill()
    assert "'run.ckpt' is in use by another run" in second.stderr
    manychain(*endless, "--max-time", 1e-9, status=4)
    assert not list(manychain.folder.glob(".*.lock"))


def test_a_periodic_save_that_meets_a_full_disk_leaves_the_run_alive(manychain):
    run = ("sample", manychain.write("model.cpp", NORMAL))
    unbroken = manychain.json(*run)
    manychain(*run, *CHECKPOINT, "--max-time", 1e-9, status=4)
    good = (manychain.folder / "run.ckpt").read_bytes()

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    result = manychain.json(*run, *CHECKPOINT, "--checkpoint-interval", 0, preexec_fn=fill_disk)
    assert result["variables"] == unbroken["variables"]
    assert sum("a save had failed" in note for note in result["notes"]) == 1
    assert (manychain.folder / "run.ckpt").read_bytes() == good


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["TERM", "KILL"])
def test_a_run_that_is_killed_while_compiling_leaves_nothing(manychain, how):
    # Like g++, this compiler does its work in a child.
    noted = manychain.folder / "child"
    script = f'#!/bin/sh\nsleep 60 &\necho $! >"{noted}.new"\nmv "{noted}.new" "{noted}"\nwait\n'
    compiler = manychain.write("slow-compiler", script)
    compiler.chmod(0o755)
    cache = manychain.folder / "cache"
    env = {"MANYCHAIN_CXX": str(compiler), "XDG_CACHE_HOME": str(cache)}
    with manychain.start("sample", manychain.write("model.cpp", NORMAL), env=env) as run:
        wait_until(noted.exists)
        assert list(cache.glob("manychain/partial-*"))
        run.send_signal(how)
    wait_until(lambda: not is_running(int(noted.read_text())))
    wait_until(lambda: not list(cache.glob("manychain/partial-*")))


def test_a_run_that_is_killed_while_writing_leaves_no_partial_file(manychain):
    def begun():
        try:
            return [file for file in manychain.folder.glob(".*.partial") if file.stat().st_size]
        except FileNotFoundError:  # the trial of the path, before the run
            return []

    model = manychain.write("model.cpp", MANY_DERIVED)
    with manychain.start("sample", model, "--set", "n=200", "--output", "a b;c.csv") as run:
        wait_until(begun)
        run.kill()
    wait_until(lambda: [file.name for file in manychain.folder.iterdir()] == ["model.cpp"])


def test_the_default_keep_allows_for_the_number_of_variables(manychain):
    model = manychain.write("model.cpp", MANY_DERIVED)
    assert peak_bytes(manychain, model, "--set", "n=16000") < 1000 * MEGABYTE


def test_kept_draws_are_held_once(manychain):
    run = (manychain.write("model.cpp", MANY_DERIVED), "--set", "n=200", "--steps", 400)
    stored = peak_bytes(manychain, *run)
    assert stored > 100 * MEGABYTE
    assert peak_bytes(manychain, *run, "--output", "draws.nc") < 1.5 * stored
