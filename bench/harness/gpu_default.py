"""What a user gains or loses when a default run finds a GPU."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from pathlib import Path

from .machine import EXAMPLES, Failed, Skipped
from .posteriors import POSTERIORS, Posterior
from .session import Session
from .table import Table


@dataclass(frozen=True)
class Example:
    data: Path

    @property
    def name(self) -> str:
        return f"examples/{self.model.name}"

    @property
    def model(self) -> Path:
        return self.data.with_suffix(".cpp")


def against_cpu(session: Session) -> list[Table]:
    def measure(device: str, case: Example | Posterior) -> tuple[float, str]:
        limit = session.time_left()
        sample = session.sample(
            [case.model, "--data", case.data, "--device", device, "--max-time", limit]
        )
        if not sample.report["converged"]:
            problem = Skipped if sample.seconds >= limit else Failed
            raise problem(f"{device} did not converge in {sample.seconds:.0f} s")
        seconds = sample.seconds - sample.report["seconds"]["compile"]
        return seconds, f"{device}: ESS {sample.least_ess:,.0f}"

    data = ("eight_schools.json", "regression.csv", "dose.csv")
    cases: list[Example | Posterior] = [*(Example(EXAMPLES / name) for name in data), *POSTERIORS]
    title = "GPU, default options: seconds of the process, less compiling, against --device cpu"
    on_gpu, on_cpu = (functools.partial(measure, device) for device in ("cuda", "cpu"))
    return [session.fill(Table(title, less_is_better=True), cases, on_gpu, on_cpu)]
