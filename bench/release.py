"""Times this build beside release 0.1.0, in turn, and prints one table of ratios.

The exit status is 1 if a run failed; a slower row does not change it. MANYCHAIN names this build's
program, and MANYCHAIN_POSTERIORS the data of the ten posteriors.
"""

from __future__ import annotations

import argparse
import math
import re
import resource
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import defaults, fixed_step, hpc
from harness.hpc import SCHOOLS, Run
from harness.machine import (
    CORES,
    EXAMPLES,
    PEER_CACHE,
    PROGRAM,
    ROOT,
    Failed,
    Skipped,
    cuda_tool,
    processor,
    progress,
    run,
)
from harness.pairs import Build, Comparison, remark
from harness.posteriors import POSTERIORS, Posterior
from harness.session import Session
from harness.table import Row, Table, render
from sass import ARCHITECTURE
from tracer.listing import parse

RELEASE_COMMIT = "c72e439"
STOPPED = 4
COMPILE_REPEATS = 3
CUDA = ("--device", "cuda", "--arch", ARCHITECTURE)
NORMAL = (EXAMPLES / "normal.cpp", "--set")
KERNELS = [
    Run("normal d=8, fixed step", (*NORMAL, "dim=8", "--step-size", 1)),
    Run("normal d=16, default moves", (*NORMAL, "dim=16")),
    Run("eight schools, default moves", SCHOOLS),
    Run("dose, default moves", (EXAMPLES / "dose.cpp", "--data", EXAMPLES / "dose.csv")),
]

Measure = Callable[[], Mapping[str, float]]


def build_release() -> Path:
    tree = ROOT / "build/release"
    if not tree.exists():
        run(["git", "clone", "--quiet", "--no-checkout", ROOT, tree])
    progress(f"Building release 0.1.0 in {tree}")
    run(["git", "-C", tree, "checkout", "--quiet", RELEASE_COMMIT])
    run(["cmake", "-S", tree, "-B", tree / "build", "-G", "Ninja", "-DMANYCHAIN_BENCH=ON"])
    targets = ["manychain_cli", "bench_hpc", "bench_sampler"]
    run(["cmake", "--build", tree / "build", "-j", CORES, "--target", *targets])
    return tree / "build/manychain"


def fixed(both: Comparison) -> list[Table]:
    chains, lengths = fixed_step.CHAINS["cpu"], dict[str, int]()

    def prepare(build: Build, case: fixed_step.Target | fixed_step.Regression) -> Measure:
        model = [EXAMPLES / "regression.cpp"] if isinstance(case, fixed_step.Regression) else []
        command = [*model, *case.arguments(build.scratch), "--device", "cpu", "--chains", chains]

        def rate(steps: int) -> float:
            report = build.sample([*command, "--warmup", 0, "--steps", steps]).report
            return float(report["steps_per_second"])

        pilot = rate(256)
        steps = lengths.setdefault(
            case.name, 64 * math.ceil(both.session.seconds * pilot / chains / 64)
        )
        return lambda: {"rate": rate(steps) / 1e6}

    cases: list[fixed_step.Target | fixed_step.Regression] = [*fixed_step.TARGETS]
    cases += [fixed_step.Regression(37), fixed_step.Regression(1000)]
    return both.fill({"rate": Table("Fixed Gaussian step: million steps/s")}, cases, prepare)


def default_runs(both: Comparison) -> list[Table]:
    def prepare(build: Build, posterior: Posterior) -> Measure:
        build.run([build.program, "compile", *defaults.arguments(posterior)])

        def measure() -> dict[str, float]:
            sample = defaults.converged(build.sample(defaults.arguments(posterior)))
            stepping = sample.report["seconds"]["warmup"] + sample.report["seconds"]["sampling"]
            return {
                "rate": sample.least_ess / sample.seconds,
                "overhead": 1000 * (sample.seconds - stepping),
            }

        return measure

    tables = {
        "rate": Table("Default options: least ESS per second of the whole process"),
        "overhead": Table(
            "Warm cache: milliseconds outside warm-up and sampling", less_is_better=True
        ),
    }
    return both.fill(tables, POSTERIORS, prepare)


def library(both: Comparison) -> list[Table]:
    def prepare(build: Build, case: Run) -> Measure:
        program, row = case.arguments
        command = [build.program.parent / f"bench/bench_{program}", f"--benchmark_filter=^{row}/"]

        def measure() -> dict[str, float]:
            found = build.run([*command, "--benchmark_format=json"]).json()["benchmarks"][0]
            return {"rate": (found.get("steps_per_second") or found["items_per_second"]) / 1e6}

        return measure

    cases = [
        Run(f"{path}, {rows} logistic terms", ("hpc", f"path/callback:{flag}/rows:{rows}"))
        for flag, path in enumerate(["functor", "callback"])
        for rows in (0, 64)
    ]
    moves = ["custom/d:8", "tempered/d:8", "uniform/8", "single/8"]
    cases += [
        Run(f"normal d=8, {move.split('/')[0]}", ("sampler", f"walk/{move}")) for move in moves
    ]
    return both.fill({"rate": Table("Through the library: million steps/s")}, cases, prepare)


def checkpoint(both: Comparison) -> list[Table]:
    def prepare(build: Build, case: Run) -> Measure:
        file = build.scratch / "run.ckpt"
        file.unlink(missing_ok=True)

        def until(seconds: float) -> float:
            saving = ["--device", "cpu", "--checkpoint", file, "--max-time", seconds]
            return build.run([build.program, *case.arguments, *saving], statuses=[STOPPED]).seconds

        until(1e-9)
        until(3)
        return lambda: {"time": 1000 * until(1e-9)}

    title = "Checkpoints: milliseconds to resume, make one launch and save"
    return both.fill({"time": Table(title, less_is_better=True)}, hpc.CHECKPOINTED, prepare)


def compile_times(both: Comparison) -> list[Table]:
    def prepare(build: Build, case: Run) -> Measure:
        def measure() -> dict[str, float]:
            with tempfile.TemporaryDirectory(dir=build.scratch) as cold:
                before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
                build.run([build.program, "compile", *case.arguments], Path(cold))
                return {"time": resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before}

        return measure

    tables = []
    for name, device in [("the CPU", ("--device", "cpu")), ("NVRTC", CUDA)]:
        cases = [Run(case.name, (*case.arguments, *device)) for case in KERNELS]
        table = Table(f"Cold compile for {name}: user CPU seconds", less_is_better=True)
        repeats = min(both.repeats, COMPILE_REPEATS)
        tables += both.fill({"time": table}, cases, prepare, repeats=repeats, is_capped=True)
    return tables


def kernel_sizes(both: Comparison) -> list[Table]:
    def prepare(build: Build, case: Run) -> Measure:
        kernel = build.run([build.program, "compile", *case.arguments, *CUDA, "--json"]).json()
        listing = parse(run([cuda_tool("nvdisasm"), "-c", kernel["file"]]).output)
        return lambda: {"registers": kernel["registers"], "size": len(listing.instructions)}

    tables = {
        "registers": Table(f"Registers on {ARCHITECTURE}", less_is_better=True),
        "size": Table("Instructions in the compiled module", less_is_better=True),
    }
    return both.fill(tables, KERNELS, prepare, repeats=1, is_capped=True)


def sass_counts(build: Build) -> dict[str, dict[str, float]]:
    """Our column of the tree's own sass.py, which knows how that tree launches a kernel."""
    environment = {
        "MANYCHAIN": str(build.program),
        "MANYCHAIN_PEER_CACHE": str(PEER_CACHE / build.name),
        "XDG_CACHE_HOME": str(build.cache),
    }
    text = run([sys.executable, "-B", build.tree / "bench/sass.py"], environment=environment).output
    counts: dict[str, dict[str, float]] = {}
    for line in text.splitlines():
        if line[:1].strip():
            rows = counts.setdefault(re.split(",? against", line)[0], {})
        elif found := re.match(r"  (\S.*?)  +([\d,.]+) ", line):
            rows[found[1]] = float(found[2].replace(",", ""))
    return counts


def sass(both: Comparison) -> list[Table]:
    tables = kernel_sizes(both)
    if both.session.only:
        return tables
    progress("Tracing both builds' kernels")
    try:
        with ThreadPoolExecutor() as pool:
            current, released = pool.map(sass_counts, [both.current, both.released])
    except Failed as reason:
        return [
            *tables,
            Table("Traces", rows=[Row("sass.py", note=f"FAILED: {reason}", failed=True)]),
        ]
    for title, rows in released.items():
        tables.append(Table(title, less_is_better=True))
        for name, old in rows.items():
            new = current.get(title, {}).get(name)
            note = (
                "this sass.py has no such row" if new is None else remark([new], [old], True, True)
            )
            tables[-1].rows.append(Row(name, new, old, note))
    return tables


SECTIONS: dict[str, Callable[[Comparison], list[Table]]] = {
    "fixed": fixed,
    "defaults": default_runs,
    "library": library,
    "checkpoint": checkpoint,
    "compile": compile_times,
    "sass": sass,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    add("--program", type=Path, help="TREE/build/manychain of a built release (default: build one)")
    add("--only", action="append", default=[], metavar="TEXT", help="rows whose name has TEXT")
    add("--repeats", type=int, default=5, help="pairs of runs in a timed row")
    add("--seconds", type=float, default=0.3, help="of one timed run at a fixed step")
    args = parser.parse_args()
    if unknown := [name for name in args.sections if name not in SECTIONS]:
        parser.error(f"unknown section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if args.repeats < 2:
        parser.error(f"--repeats {args.repeats} cannot show the noise; give 2 or more")
    for program in filter(None, [PROGRAM, args.program]):
        if not program.exists():
            parser.error(f"{program} does not exist; run make in its tree")
    return args


def main() -> int:
    args = parse_arguments()
    released = (args.program or build_release()).resolve()
    with tempfile.TemporaryDirectory() as folder:
        builds = [
            Build(name, tree, program, Path(tempfile.mkdtemp(dir=folder)))
            for name, tree, program in [
                ("current", ROOT, PROGRAM),
                ("release", released.parents[1], released),
            ]
        ]
        session = Session(Path(folder), args.only, args.seconds, math.inf, math.inf)
        both = Comparison(session, builds[0], builds[1], args.repeats)
        sections = args.sections or SECTIONS
        tables = [table for name in sections for table in SECTIONS[name](both) if table.rows]
    print(f"{CORES} cores of {processor()}; the peer is {released}\n\n{render(tables)}")
    return int(any(row.failed for table in tables for row in table.rows))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Skipped, Failed) as reason:
        sys.exit(f"release.py: {reason}")
