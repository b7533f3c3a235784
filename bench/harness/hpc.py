"""What ranks, checkpoints and callbacks cost, each beside the same run without them."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .machine import EXAMPLES, PROGRAM, run
from .session import Session
from .table import Table

SCHOOLS = (EXAMPLES / "eight_schools.cpp", "--data", EXAMPLES / "eight_schools.json")
MPIRUN = ("mpirun", "-n", 2)
AS_ANY_USER = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
REPEATS = 3
CHECKPOINT_INTERVAL = 30


@dataclass(frozen=True)
class Run:
    name: str
    arguments: Sequence[object]


ENDLESS = ("--warmup", 1000, "--steps", 1e9)
CHECKPOINTED = [
    Run("sample, default chains", ("sample", *SCHOOLS, *ENDLESS)),
    Run("sample, 65,536 chains", ("sample", *SCHOOLS, *ENDLESS, "--chains", 65536)),
    Run("study, 200 seeds", ("study", *SCHOOLS, "--seeds", 200, "--at", "1e8")),
]


def report(session: Session, arguments: Sequence[object], launcher: Sequence[object] = ()) -> Any:
    return run(
        [*launcher, PROGRAM, *arguments, "--device", "cpu", "--json"],
        environment={"XDG_CACHE_HOME": str(session.scratch / "cache"), **AS_ANY_USER},
        statuses=(0, 3),
        timeout=session.time_left(),
    ).json()


def ranks(session: Session) -> list[Table]:
    def seconds(case: Run, threads: int, launcher: Sequence[object] = ()) -> tuple[float, str]:
        arguments = (*case.arguments, "--threads", threads)
        times = [report(session, arguments, launcher)["seconds"] for _ in range(REPEATS)]
        return min(spent["warmup"] + spent["sampling"] for spent in times), ""

    long = ("--chains", 1024, "--steps", 50000)
    cases = [
        Run("sample, self-tuned", ("sample", *SCHOOLS, *long)),
        Run("sample, fixed step", ("sample", *SCHOOLS, *long, "--step-size", 0.5)),
        Run("study, 40 seeds", ("study", *SCHOOLS, "--seeds", 40, "--at", "1000,4000")),
    ]
    table = Table(
        "Two one-thread ranks: seconds of warm-up and sampling against two threads",
        least_target=0.9,
        less_is_better=True,
    )
    return [session.fill(table, cases, lambda c: seconds(c, 1, MPIRUN), lambda c: seconds(c, 2))]


def checkpoint(session: Session) -> list[Table]:
    """Two runs differ by more than 2% from noise alone, so the cost is timed by itself: a process
    that reads a checkpoint, makes one launch and saves takes longer than any one save."""
    file = session.scratch / "run.ckpt"

    def with_saves(case: Run) -> tuple[float, str]:
        file.unlink(missing_ok=True)

        def until(seconds: float) -> float:
            began = time.perf_counter()
            run(
                [PROGRAM, *case.arguments, "--checkpoint", file, "--max-time", seconds],
                environment={"XDG_CACHE_HOME": str(session.scratch / "cache")},
                statuses=(4,),
                timeout=session.time_left(),
            )
            return time.perf_counter() - began

        until(1e-9)
        until(3)
        save = min(until(1e-9) for _ in range(REPEATS))
        return CHECKPOINT_INTERVAL + save, f"{file.stat().st_size / 1e6:.1f} MB in {save:.3f} s"

    table = Table(
        f"Checkpoints: seconds for {CHECKPOINT_INTERVAL} s of work with a save, at most",
        least_target=0.98,
        less_is_better=True,
    )
    return [session.fill(table, CHECKPOINTED, with_saves, lambda _: (CHECKPOINT_INTERVAL, ""))]


def callback(session: Session) -> list[Table]:
    def speed(case: Run, is_callback: bool) -> tuple[float, str]:
        flags = [
            f"--benchmark_filter=path/callback:{int(is_callback)}/rows:{case.arguments[0]}/",
            f"--benchmark_repetitions={REPEATS}",
            "--benchmark_format=json",
        ]
        runs = run([PROGRAM.parent / "bench/bench_hpc", *flags]).json()["benchmarks"]
        return max(one["steps_per_second"] for one in runs[:REPEATS]), ""

    cases = [Run("normal, 8 parameters", [0]), Run("and 64 logistic terms", [64])]
    table = Table("A callback: steps per second on one thread against a functor")
    return [session.fill(table, cases, lambda c: speed(c, True), lambda c: speed(c, False))]
