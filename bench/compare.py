"""Times manychain beside its peers and prints one table of ratios.

A peer that is not installed is reported as skipped. The exit status is 1 if a run failed; a missed
target does not change it. Environment: MANYCHAIN (the program), MANYCHAIN_POSTERIORS (the data and
answers of the ten posteriors), MANYCHAIN_PEER_CACHE (compiled peers) and CMDSTAN.
"""

from __future__ import annotations

import argparse
import functools
import json
import math
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from harness import defaults, diagnostics, fixed_step, gpu_default, hpc, rows
from harness.machine import CORES, PROGRAM, gpu_name, processor
from harness.session import Session
from harness.table import Table, render

Section = Callable[[Session], list[Table]]

CPU_SECTIONS: dict[str, Section] = {
    "fixed": fixed_step.cpu,
    "loop": functools.partial(fixed_step.data_loop, device="cpu"),
    "rows": rows.against_fewer,
    "nuts": defaults.against_cmdstan,
    "moves": defaults.against_random_walk,
    "start": defaults.start_up,
    "diagnose": diagnostics.against_arviz,
    "ranks": hpc.ranks,
    "checkpoint": hpc.checkpoint,
    "callback": hpc.callback,
}
GPU_SECTIONS: dict[str, Section] = {
    "gpu-default": gpu_default.against_cpu,
    "gpu-loop": functools.partial(fixed_step.data_loop, device="cuda"),
    "gpu-fixed": fixed_step.gpu,
    "gpu-nuts": defaults.against_numpyro,
}
SECTIONS = {**CPU_SECTIONS, **GPU_SECTIONS}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    add("--only", action="append", default=[], metavar="TEXT", help="rows whose name has TEXT")
    add("--seconds", type=float, default=0.3, help="of one timed run at a fixed step")
    add("--patience", type=float, default=180, help="seconds that any other run may take")
    add("--time-limit", type=float, default=math.inf, help="seconds after which rows are skipped")
    add("--json", type=Path, metavar="FILE", help="also save the figures")
    add("--output", type=Path, metavar="FILE", help="also save the table")
    args = parser.parse_args()
    if unknown := [name for name in args.sections if name not in SECTIONS]:
        parser.error(f"unknown section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if not PROGRAM.exists():
        parser.error(f"{PROGRAM} does not exist; run make, or set MANYCHAIN")
    return args


def main() -> int:
    args = parse_arguments()
    gpu = gpu_name()
    tables: list[Table] = []
    with tempfile.TemporaryDirectory() as scratch:
        deadline = time.monotonic() + args.time_limit
        session = Session(Path(scratch), args.only, args.seconds, args.patience, deadline)
        for name in args.sections or SECTIONS:
            if name in GPU_SECTIONS and gpu is None:
                tables.append(Table(f"{name}: skipped, since no GPU was found"))
            else:
                tables += [table for table in SECTIONS[name](session) if table.rows]

    hardware = f"{CORES} cores of {processor()}; {gpu or 'no GPU'}"
    text = f"{hardware}\n\n{render(tables)}"
    print(text)
    if args.output:
        args.output.write_text(text)
    if args.json:
        args.json.write_text(
            json.dumps({"version": 1, "hardware": hardware, "tables": [asdict(t) for t in tables]})
        )
    return int(any(row.failed for table in tables for row in table.rows))


if __name__ == "__main__":
    sys.exit(main())
