"""Writes this folder's checkpoints, draws and runs.json with release 0.1.0 (commit c72e439).

    python tests/released/0.1.0/make.py PROGRAM

Each run is advanced one launch at a time until its checkpoint is in the wanted state. The files
record what the release wrote, so they are never made again by a later program.
"""

import contextlib
import importlib
import json
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def record(**fields):
    return lambda file: {name: file.read(kind) for name, kind in fields.items()}


def optional(kind):
    return lambda file: file.read(kind) if file.read("?") else None


class Reader:
    """Version 1 stores fields by position. A kind is a `struct` code, `bytes`, `[kind]` for a
    vector, `{key: value}` for a map, a tuple of kinds, or a function of the reader."""

    def __init__(self, data, at=0):
        self.data, self.at = data, at

    def read(self, kind):
        if kind is bytes:
            return self.read(f"{self.read('Q')}s")
        if isinstance(kind, str):
            values = struct.unpack_from("<" + kind, self.data, self.at)
            self.at += struct.calcsize("<" + kind)
            return values[0] if len(values) == 1 else values
        if isinstance(kind, list):
            return [self.read(kind[0]) for _ in range(self.read("Q"))]
        if isinstance(kind, dict):
            return dict(self.read(list(kind.items())))
        if isinstance(kind, tuple):
            return [self.read(item) for item in kind]
        return kind(self)


POSTERIOR = ("Qqqd?", [bytes], "q", ["d"], [(bytes, "11d")])
DRAWS = ([bytes], "QQqq", ["d"], ["d"])
OUTCOME = (bytes, [POSTERIOR], bytes, DRAWS, [DRAWS], optional((["d"], ["d"], "q")))
MIXTURE = [("did", ["d"])]
RUN = record(identity={bytes: bytes}, parts=[({"Q": OUTCOME}, {"Q": bytes}, ["d"])])
HEADER_SIZE = 41
SCHEDULE = record(
    operation="i", phase="i", segment="I", begin="i", end="i", planned="iIIddii?", sinks="13i",
    wants="I?ii", shifts=["d"], ladder=["d"], mixture=MIXTURE, outcome=OUTCOME,
    counts="q??qq", first_nan=["d"], trace=(["d"], "q"),
)  # fmt: skip
SAMPLER = record(
    tuning="i", windows="4i", steps="did?", is_retuning="?", fills_rungs="?", first_sds=["d"],
    rungs=(["d"], "d", ["d"], ["d"]), round_trips="d", fatal_reason=bytes, pilot_reasons=[bytes],
    sampling="i", round_length="i", marked_step="i", pilots_done="?", rounds="??iid",
    batch_sums={"i": ["d"]},
)  # fmt: skip
CALIBRATION = record(task="i", trials=[("dd", ["d"], ["d"], ["d"])])


def read_state(checkpoint, command):
    """The first group in flight, with `stage` in words and `part` for how many parts precede it."""
    parts = Reader(checkpoint, HEADER_SIZE).read(RUN)["parts"]
    finished, running, _ = parts[-1]
    if not running:
        return {"stage": "between parts"}
    file = Reader(next(iter(running.values())))
    state = {"part": len(parts) - 1, "finished": len(finished), **file.read(SCHEDULE)}
    if state["operation"] == 0:
        return {**state, "stage": "finding starts"}
    if command == "optimize":
        return {**state, "stage": "annealing"}
    state.update(file.read(SAMPLER))
    if command == "calibrate":
        state.update(file.read(CALIBRATION))
    if state["tuning"] < 2:
        stage = "refitting" if state["is_retuning"] else ("climbing", "fitting")[state["tuning"]]
    elif state.get("task"):
        stage = ("survey", "trials")[state["task"] - 1]
    elif state["sampling"] == 1 and state["phase"] == 0:
        stage = "pilot"
    else:
        stage = ("burn-in", "measuring", "concluding", "collecting")[state["sampling"]]
    return {**state, "stage": stage}


def second_half(state):
    return state["marked_step"] > 0


def later_segment(state):
    return state["segment"] > 1


def some_trials(state):
    return len(state["trials"]) > 0


SPREAD = "spread.cpp --data spread.json"
SAMPLE = f"sample {SPREAD} --chains 32 --keep 128 --ess 2000"
FIXED = f"{SAMPLE} --steps 800"
REMOTE = "sample remote.cpp --chains 32 --keep 128 --ess 2000"
TEMPERED = "sample bimodal.cpp --chains 32 --keep 128 --ess 2000 --temperatures 4"
CONSTANTS = "sample truncated.cpp --chains 32 --keep 128 --ess 2000"
BY = "sample clinics.cpp --data clinics.csv --by clinic --keep 64"
STUDY = f"study {SPREAD} --chains 32 --at 100,400 --truth mu=0.674"
GRID = f"{STUDY} --seeds 4 --vary prior_sd=10,5 --vary chains=32,16"
STEPS = f"calibrate {SPREAD} --step-sizes 0.2:2:3 --chains 32 --steps 400"
CALIBRATE = f"{STEPS} --seeds 4"
OPTIMIZE = "optimize rastrigin.cpp --set dim=2 --chains 64"

# The command, the stage to stop in (None for the end), and what else must hold there.
RUNS = {
    "sample-finding-starts": (REMOTE, "finding starts"),
    "sample-climbing": (SAMPLE, "climbing", later_segment),
    "sample-fitting": (SAMPLE, "fitting", lambda state: state["first_sds"]),
    "sample-burn-in": (SAMPLE, "burn-in"),
    "sample-pilot": (FIXED, "pilot", second_half),
    "sample-measuring": (f"{SAMPLE} --report report.html", "measuring", second_half),
    "sample-measuring-first-half": (FIXED, "measuring"),
    "sample-extended": (
        f"{REMOTE} --ess 2e4",
        "measuring",
        lambda state: state["begin"] > 0 and state["round_length"] > 600,
    ),
    "sample-collecting": (SAMPLE, "collecting"),
    "sample-refitting": (
        "sample curved.cpp --chains 2 --keep 32 --ess 500 --move gaussian",
        "refitting",
    ),
    "sample-mixture": (
        "sample curved.cpp --chains 32 --keep 128 --ess 2000",
        "measuring",
        lambda state: len(state["mixture"]) > 1,
    ),
    "sample-nans": (REMOTE, "measuring", lambda state: state["first_nan"] and second_half(state)),
    "sample-few-chains": (
        f"{REMOTE} --chains 3 --ess 500",
        "measuring",
        lambda state: len(state["batch_sums"]) > 2,
    ),
    "sample-tempered-fitting": (TEMPERED, "fitting", lambda state: state["round_trips"] > 0),
    "sample-tempered-measuring": (TEMPERED, "measuring", second_half),
    "sample-other-constants-climbing": (CONSTANTS, "climbing", later_segment),
    "sample-other-constants-tempered": (f"{CONSTANTS} --temperatures 4", "measuring", second_half),
    "sample-custom": (f"{SAMPLE} --move custom", "measuring"),
    "sample-uniform-fixed-step": (
        f"{SAMPLE} --move uniform --step-size 0.8 --warmup 100 --steps 300",
        "measuring",
        second_half,
    ),
    "sample-independence": (f"{SAMPLE} --move independence", "burn-in"),
    "sample-single": (f"{SAMPLE} --precision single", "measuring"),
    "sample-superchains": (f"{SAMPLE} --chains 64 --superchains 4", "measuring", second_half),
    "sample-given-start": (f"{SAMPLE} --init start.json", "fitting"),
    "sample-defaults": (f"sample {SPREAD}", "burn-in"),
    "sample-finished": (f"{SAMPLE} --output draws.csv", None),
    "sample-finished-tempered": (f"{TEMPERED} --report report.html", None),
    "sample-finished-refused": (f"{REMOTE} --step-size 0.01 --warmup 10 --steps 100", None),
    "by-stopped": (BY, "measuring", lambda state: state["finished"] > 1),
    "by-finished": (BY, None),
    "study-first-part": (GRID, "measuring", lambda state: state["outcome"][1]),
    "study-third-part": (GRID, "pilot", lambda state: state["part"] == 2),
    "study-one-seed": (f"{STUDY} --seeds 1", "measuring", lambda state: state["outcome"][1]),
    "study-finished": (GRID, None),
    "calibrate-pilot": (CALIBRATE, "pilot"),
    "calibrate-survey": (f"{CALIBRATE} --warmup 600", "survey", lambda state: state["begin"] > 0),
    "calibrate-trials": (CALIBRATE, "trials", some_trials),
    "calibrate-one-seed": (f"{STEPS} --seeds 1", "trials", some_trials),
    "calibrate-preconditioned-survey": (f"{CALIBRATE} --precondition", "survey"),
    "calibrate-preconditioned-trials": (f"{CALIBRATE} --precondition", "trials", some_trials),
    "calibrate-finished": (f"{CALIBRATE} --precondition", None),
    "optimize-stopped": (OPTIMIZE, "annealing", lambda state: state["segment"] > 8),
    "optimize-finished": (OPTIMIZE, None),
}
CIRCUMSTANCES = ("seconds", "steps_per_second", "device_name", "notes", "options")


def save_callback(package, file):
    """A function with two parameters of vast.cpp, stopped while it is measured."""
    sys.path.insert(0, str(package))
    manychain, np = importlib.import_module("manychain"), importlib.import_module("numpy")

    def log_density(points):
        x, s = points.T
        return 4 * np.log(s) - 2 * s - (x - 0.7) ** 2 / 2

    parameters = {"x": (-1e12, 1e12), "s": (0, 1e30)}
    file.unlink(missing_ok=True)
    while not file.exists() or read_state(file.read_bytes(), "sample")["stage"] != "measuring":
        with contextlib.suppress(manychain.Stopped):
            manychain.sample(
                log_density,
                parameters=parameters,
                chains=32,
                keep=0,
                checkpoint=file,
                max_time=1e-9,
            )


def main(program, folder):
    def run(command, *options, statuses=(0, 3)):
        words = [program, *command.split(), *options]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode in statuses, f"{command}: exit {done.returncode}\n{done.stderr}"
        return done

    def advance_to(command, stage, is_wanted=lambda state: True):
        while True:
            run(command, *saving, "--max-time", "1e-9", statuses=(4,))
            state = read_state(checkpoint.read_bytes(), command.split()[0])
            if state["stage"] == stage and is_wanted(state):
                return

    checkpoint, saving = folder / "run.ckpt", ("--checkpoint", "run.ckpt")
    runs = {}
    for name, (command, stage, *condition) in RUNS.items():
        checkpoint.unlink(missing_ok=True)
        advance_to(command, stage, *condition) if stage else run(command, *saving)
        shutil.copy(checkpoint, folder / f"{name}.ckpt")
        result = json.loads(run(command, "--json").stdout)
        step = re.search(r"went on from step (\d+)", run(command, *saving).stderr)
        runs[name] = {
            "command": command,
            "finished": stage is None,
            "stage": stage,
            "step": int(step[1]) if step else None,
            "result": {key: result[key] for key in result if key not in CIRCUMSTANCES},
        }
    with tarfile.open(HERE / "checkpoints.tar.xz", "w:xz") as archive:
        for name in runs:
            archive.add(folder / f"{name}.ckpt", f"{name}.ckpt")
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in runs.items()]
    (HERE / "runs.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    checkpoint.unlink()
    advance_to("sample miscomputed.cpp --chains 64 --keep 0", "measuring", second_half)
    shutil.copy(checkpoint, HERE / "miscomputed.ckpt")
    for stage in ("climbing", "measuring"):
        checkpoint.unlink()
        advance_to("sample vast.cpp --chains 32 --keep 0", stage, later_segment)
        shutil.copy(checkpoint, HERE / f"vast-{stage}.ckpt")
    save_callback(program.parent / "python", HERE / "vast-callback.ckpt")
    for file in ("draws.csv", "draws.nc"):
        run(SAMPLE, "--output", file)
        shutil.copy(folder / file, HERE)
    (HERE / "draws.diagnose.json").write_text(run("diagnose draws.nc --json").stdout)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(HERE, scratch, dirs_exist_ok=True)
        main(Path(sys.argv[1]).resolve(), Path(scratch))
