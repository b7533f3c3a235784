"""Two builds of manychain, measured in turn so that the machine's drift touches both alike."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import ours
from .machine import Finished, run
from .session import Case, Session
from .table import Table

# Student's t for a 95% interval, by the number of pairs. More pairs take the last value.
T_BY_PAIRS = {2: 12.71, 3: 4.30, 4: 3.18, 5: 2.78, 6: 2.57, 7: 2.45, 8: 2.36, 9: 2.31, 10: 2.26}
ALLOWED_RISE = 1.03


@dataclass(frozen=True)
class Build:
    name: str
    tree: Path
    program: Path
    scratch: Path  # its own, since a cache or a checkpoint suits one build

    @property
    def cache(self) -> Path:
        return self.scratch / "cache"

    def run(self, command: Sequence[object], cache: Path | None = None, **how: Any) -> Finished:
        return run(command, environment={"XDG_CACHE_HOME": str(cache or self.cache)}, **how)

    def sample(self, arguments: Sequence[object]) -> ours.Sample:
        return ours.sample(arguments, self.cache, program=self.program)


def noise(current: Sequence[float], released: Sequence[float]) -> float:
    """Half the width of a 95% interval for the logarithm of their ratio."""
    logs = [math.log(a / b) for a, b in zip(current, released)]
    t = T_BY_PAIRS[min(len(logs), max(T_BY_PAIRS))]
    return t * statistics.stdev(logs) / math.sqrt(len(logs))


def remark(
    current: Sequence[float], released: Sequence[float], less_is_better: bool, is_capped: bool
) -> str:
    """A capped figure may rise by ALLOWED_RISE; any other may not be worse beyond its noise."""
    ours, theirs = statistics.median(current), statistics.median(released)
    words = []
    if len(current) > 1:
        half_width = noise(current, released)
        words.append(f"noise {100 * half_width:.1f}%")
        loss = math.log(ours / theirs) * (1 if less_is_better else -1)
        if loss > half_width and not is_capped:
            words.append("SLOWER")
    if is_capped and ours > ALLOWED_RISE * theirs:
        words.append("HIGHER")
    return ", ".join(words)


@dataclass(frozen=True)
class Comparison:
    session: Session
    current: Build
    released: Build
    repeats: int

    def fill(
        self,
        tables: Mapping[str, Table],
        cases: Sequence[Case],
        prepare: Callable[[Build, Case], Callable[[], Mapping[str, float]]],
        *,
        repeats: int | None = None,
        is_capped: bool = False,
    ) -> list[Table]:
        """`prepare` does what is not timed, and returns what measures a figure for each table."""

        first_title = next(iter(tables.values())).title

        def measure(case: Case) -> list[list[Mapping[str, float]]]:
            sides = [prepare(build, case) for build in (self.current, self.released)]
            figures: list[list[Mapping[str, float]]] = [[], []]
            for repeat in range(repeats or self.repeats):
                for side in (repeat % 2, 1 - repeat % 2):
                    figures[side].append(sides[side]())
            return figures

        def fill_one(key: str, table: Table) -> Table:
            def cell(case: Case, side: int) -> tuple[float, str]:
                figures = self.session.once((first_title, case.name), lambda: measure(case))
                both = [[one[key] for one in runs] for runs in figures]
                note = remark(both[0], both[1], table.less_is_better, is_capped)
                return statistics.median(both[side]), note

            return self.session.fill(table, cases, lambda c: cell(c, 0), lambda c: cell(c, 1))

        return [fill_one(key, table) for key, table in tables.items()]
