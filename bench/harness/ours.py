"""manychain, through its command line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .machine import PROGRAM, run

NOT_CONVERGED = 3


@dataclass(frozen=True)
class Sample:
    report: Any
    seconds: float  # of the whole process

    @property
    def least_ess(self) -> float:
        """Zero where some variable has none."""
        return min(float(variable["ess"] or 0) for variable in self.report["variables"].values())

    @property
    def ess_per_evaluation(self) -> float:
        return self.least_ess / int(self.report["chains"] * self.report["steps"])


def sample(
    arguments: Sequence[object],
    cache: Path | None = None,
    timeout: float | None = None,
    program: Path = PROGRAM,
) -> Sample:
    finished = run(
        [program, "sample", *arguments, "--json"],
        environment={"XDG_CACHE_HOME": str(cache)} if cache else None,
        statuses=(0, NOT_CONVERGED),
        timeout=timeout,
    )
    return Sample(finished.json(), finished.seconds)
