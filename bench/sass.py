"""Holds the GPU targets with what can be counted on a machine that has no GPU.

Prints the SASS instructions that one thread executes per step for sm_90, beside those of the
hand-written kernel, and the bytes spilled. These are counts, not timings. The hand-written kernel
adds every draw to its sums; ours, from d = 4, only every k-th.
bench/tracer/__init__.py says how branches on data are treated.
"""

from __future__ import annotations

import argparse
import struct
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from harness.fixed_step import NORMALS, Target, normal
from harness.machine import (
    BENCH,
    EXAMPLES,
    PEERS,
    PROGRAM,
    ROOT,
    Failed,
    Skipped,
    build,
    cuda_tool,
    run,
)
from harness.table import Row, Table, render
from tracer.listing import parse
from tracer.state import State
from tracer.trace import Untraceable, trace

ARCHITECTURE = "sm_90"
ADDRESS = 1 << 40  # of what the kernel's first argument points to
STEPS = 128  # a multiple of every period in either kernel


def per_step(cubin: Path, kernel: str, launch: Callable[[int], State]) -> dict[str, float]:
    """By opcode. The difference between two runs leaves out what is done once per launch."""
    listing = parse(run([cuda_tool("nvdisasm"), "-c", cubin]).output)
    short, long = (trace(listing, kernel, launch(steps)) for steps in (STEPS, 2 * STEPS))
    if long == short:
        raise Untraceable(f"the loop of {kernel} was not followed")
    return {opcode: count / STEPS for opcode, count in (long - short).items()}


def hand_written(dimension: int) -> dict[str, float]:
    def launch(steps: int) -> State:
        state = State.at_launch(struct.pack("<QQiid", ADDRESS, 0, 1, steps, 1.0))
        state.store("global", ADDRESS + 24, bytes(8))  # curandState holds no spare normal
        return state

    command = [cuda_tool("nvcc"), "-O3", f"-arch={ARCHITECTURE}", "-cubin", f"-DDIM={dimension}"]
    return per_step(build(PEERS / "random_walk.cu", command), "walk", launch)


def compiled(arguments: Sequence[object]) -> Any:
    device = ["--device", "cuda", "--arch", ARCHITECTURE]
    return run([PROGRAM, "compile", *arguments, *device, "--json"]).json()


def ours(arguments: Sequence[object], dimension: int) -> dict[str, float]:
    include = ROOT / "include"
    header = (include / "manychain/detail/core/launch.hpp").read_text()
    writer = build(BENCH / "tracer/launch.cpp", ["c++", "-std=c++20", f"-I{include}"], header)

    def launch(steps: int) -> State:
        lines = run([writer, ADDRESS, dimension, steps]).output.split()
        argument, memory = map(bytes.fromhex, lines)
        state = State.at_launch(argument)
        state.store("global", ADDRESS, memory)
        return state

    return per_step(Path(compiled(arguments)["file"]), "manychain_advance", launch)


def instructions(targets: Sequence[Target], by_opcode: bool) -> Table:
    title = "Executed instructions per step, fixed Gaussian step, against the hand-written kernel"
    table = Table(title, mean_target=2.5, less_is_better=True)
    for target in targets:
        dimension = len(target.peer_start)
        arguments = [target.model, "--set", f"dim={dimension}", "--step-size", target.step_size]
        own, peer = ours(arguments, dimension), hand_written(dimension)
        commonest = sorted(own.items(), key=lambda item: -item[1]) if by_opcode else []
        note = ", ".join(f"{opcode} {count:.3g}" for opcode, count in commonest)
        table.rows.append(Row(target.name, sum(own.values()), sum(peer.values()), note))
    return table


def spills(title: str, dimensions: Sequence[int], options: Sequence[object]) -> Table:
    table = Table(f"Bytes spilled, {title}")
    for dimension in dimensions:
        kernel = compiled([EXAMPLES / "normal.cpp", "--set", f"dim={dimension}", *options])
        note = (
            f"{kernel['registers']} registers, {kernel['stack_bytes']} bytes of stack; target 0: "
        )
        note += "MISSED" if kernel["spill_bytes"] else "met"
        table.rows.append(Row(f"normal d={dimension}", kernel["spill_bytes"], note=note))
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dim", type=int, action="append", help="count only this normal")
    parser.add_argument("--opcodes", action="store_true", help="list our instructions by kind")
    args = parser.parse_args()
    targets = [normal(dimension) for dimension in args.dim] if args.dim else NORMALS
    tables = [instructions(targets, args.opcodes)]
    if not args.dim:
        tables.append(spills("fixed step", [8, 13, 32], ["--step-size", 1]))
        tables.append(spills("default moves", [8, 13, 16], []))
    print(render(tables))


if __name__ == "__main__":
    try:
        main()
    except (Skipped, Failed, Untraceable) as reason:
        sys.exit(f"sass.py: {reason}")
