"""How the cost of a step grows with rows that the model compiler can collapse or merge."""

from __future__ import annotations

import json
import random
from dataclasses import dataclass

from .session import Session
from .table import Table

FEW_ROWS, MANY_ROWS = 1000, 100_000
GROUPS = 20

MODEL = """
void model(Model& m) {
  auto x = m.data("x"), y = m.data("y");
  auto group = m.integers("group"), event = m.integers("event");
  auto a = m.params("a", %d);
  real b = m.param("b"), sigma = m.param("sigma", lower(0));
  m += normal_lpdf(sigma, 0, 1);
  for (int i = 0; i < x.size(); ++i) m += %s;
}
"""


@dataclass(frozen=True)
class Regression:
    name: str
    intercepts: int
    row: str


REGRESSIONS = [
    Regression("Gaussian", 1, "normal_lpdf(y[i], a[0] + b * x[i], sigma)"),
    Regression("Gaussian, with groups", GROUPS, "normal_lpdf(y[i], a[group[i]] + b * x[i], sigma)"),
    Regression("logistic, repeated rows", 1, "bernoulli_logit_lpmf(event[i], a[0] + b * group[i])"),
]


def data(rows: int) -> str:
    noise = random.Random(1)
    return json.dumps(
        {
            "x": [noise.gauss(0, 1) for _ in range(rows)],
            "y": [noise.gauss(0, 1) for _ in range(rows)],
            "group": [noise.randrange(GROUPS) for _ in range(rows)],
            "event": [noise.randrange(2) for _ in range(rows)],
        }
    )


def against_fewer(session: Session) -> list[Table]:
    def speed(regression: Regression, rows: int) -> tuple[float, str]:
        model, file = session.scratch / "rows.cpp", session.scratch / "rows.json"
        model.write_text(MODEL % (regression.intercepts, regression.row))
        file.write_text(data(rows))
        fixed = ["--step-size", 0.01, "--warmup", 0, "--steps", 20_000, "--keep", 0]
        run = [model, "--data", file, "--device", "cpu", "--max-time", 10, *fixed]
        return max(session.sample(run).report["steps_per_second"] for _ in range(3)) / 1e6, ""

    table = Table(f"Million steps per second with {MANY_ROWS:,} rows, against {FEW_ROWS:,}")
    return [
        session.fill(
            table,
            REGRESSIONS,
            lambda regression: speed(regression, MANY_ROWS),
            lambda regression: speed(regression, FEW_ROWS),
        )
    ]
