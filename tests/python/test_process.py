"""Signals, threads and child processes."""

import os
import signal
import threading

import manychain
import numpy as np
import pytest

ENDLESS = {"chains": 64, "warmup": 100, "steps": 10**9}
pytestmark = pytest.mark.filterwarnings("ignore::manychain.ConvergenceWarning")


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    """A process that a shell started in the background ignores SIGINT."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_other_threads_run_and_ctrl_c_stops(python, schools, schools_data):
    # The signal comes from a thread that can run only if the GIL is given up of the run's own will.
    script = f"""
import os, signal, sys, threading, manychain
from manychain._jobs import prepare
signal.signal(signal.SIGINT, signal.default_int_handler)
job = prepare({str(schools)!r}, {schools_data}, **{ENDLESS})
sys.setswitchinterval(1000)
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    job.sample()
except KeyboardInterrupt:
    print("interrupted")
"""
    assert python(script) == "interrupted\n"


def test_ctrl_c_stops_a_model_that_never_ends(tmp_path):
    model = tmp_path / "endless.cpp"
    model.write_text('void model(Model& m) { m.param("x"); for (int i = 0; i < 1;) m += 1; }')
    phases = []

    def interrupt(progress):
        phases.append(progress.phase)
        if len(phases) == 2:  # the first report comes before the model runs
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        manychain.sample(model, progress=interrupt)
    assert set(phases) == {"compiling"}


def test_ctrl_c_saves_the_checkpoint(schools, schools_data, tmp_path):
    def interrupt(progress):
        if progress.phase == "sampling":
            os.kill(os.getpid(), signal.SIGINT)

    options = {"chains": 64, "warmup": 100, "steps": 50000}
    whole = manychain.sample(schools, schools_data, **options)
    options["checkpoint"] = tmp_path / "run.ckpt"
    with pytest.raises(KeyboardInterrupt):
        manychain.sample(schools, schools_data, progress=interrupt, **options)
    resumed = manychain.sample(schools, schools_data, **options)
    assert resumed.notes[0].startswith("resumed")
    assert np.array_equal(resumed.draws.array, whole.draws.array)


def test_ctrl_c_inside_a_function_saves_the_checkpoint(tmp_path):
    calls = []

    def normal(points):
        calls.append(0)
        if len(calls) == 50:
            os.kill(os.getpid(), signal.SIGINT)
        return -0.5 * points[:, 0] ** 2

    options = {"ndim": 1, "chains": 16, "warmup": 100, "steps": 200}
    with pytest.raises(KeyboardInterrupt):
        manychain.sample(normal, checkpoint=tmp_path / "run.ckpt", **options)
    assert len(calls) < 300
    resumed = manychain.sample(normal, checkpoint=tmp_path / "run.ckpt", **options)
    assert resumed.notes[0].startswith("resumed")
    assert np.array_equal(resumed.draws.array, manychain.sample(normal, **options).draws.array)


def test_max_time_with_a_checkpoint_is_resumable(schools, schools_data, tmp_path):
    with pytest.raises(manychain.Stopped) as caught:
        manychain.sample(
            schools, schools_data, checkpoint=tmp_path / "run.ckpt", max_time=0.05, **ENDLESS
        )
    assert caught.value.resumable


def test_runs_in_two_threads_equal_a_run_alone(schools, schools_data, fitted):
    results = []

    def run():
        results.append(manychain.sample(schools, schools_data, seed=3, keep=20000))

    threads = [threading.Thread(target=run) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [np.array_equal(x.draws.array, fitted.draws.array) for x in results] == [True, True]


def test_a_forked_child_can_sample_and_imports_are_light(python, schools, schools_data):
    script = f"""
import multiprocessing, sys, manychain
def run():
    return manychain.sample({str(schools)!r}, {schools_data}, threads=2)
first = run()
with multiprocessing.get_context("fork").Pool(1) as pool:
    second = pool.apply_async(run).get(60)
print(first.variables["mu"].mean == second.variables["mu"].mean)
print({{"pandas", "arviz", "xarray"}} & set(sys.modules))
"""
    assert python(script) == "True\nset()\n"


def test_a_model_that_crashes_leaves_busy_threads_and_handlers_alone(python, tmp_path):
    model = tmp_path / "crash.cpp"
    model.write_text('void model(Model& m) { real x = m.param("x"); m += (&x)[m.integer("i")]; }')
    script = f"""
import faulthandler, os, signal, threading, manychain, numpy
faulthandler.enable(1)
signal.signal(signal.SIGCHLD, lambda *_: print("a child ended") if is_compiled else None)
is_compiled, done = False, threading.Event()
def work():
    while not done.wait(0.001):
        numpy.ones((100, 100)) @ numpy.ones((100, 100))
threading.Thread(target=work).start()
for _ in range(10):
    try:
        manychain.sample({str(model)!r}, {{"i": 2**31 - 1}})
    except manychain.InputError as error:
        print("crash.cpp:1: the model crashed" in str(error))
    is_compiled = True
done.set()
print(open(f"/proc/self/task/{{os.getpid()}}/children").read())
"""
    assert python(script).split() == ["True"] * 10
