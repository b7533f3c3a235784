"""Posteriors with several modes, and the means that they are known to have."""

from dataclasses import dataclass, field

import numpy as np


@dataclass
class Problem:
    body: str
    means: dict
    modes: int | None = None
    data: dict = field(default_factory=dict)

    @property
    def source(self):
        return f"void model(Model& m) {{{self.body}}}\n"


def mean_on_grid(grid, log_density):
    weights = np.exp(log_density - log_density.max())
    return float((grid * weights).sum() / weights.sum())


def period():
    """A sinusoid's frequency, with its two amplitudes integrated out."""
    rng = np.random.default_rng(1)
    t = np.sort(rng.uniform(0, 60, 40))
    y = 1.2 * np.sin(7.31 * t + 1) + 0.7 * rng.normal(size=t.size)
    grid = np.linspace(7.2, 7.4, 2001)
    log_density = []
    for w in grid:
        basis = np.column_stack([np.sin(w * t), np.cos(w * t)])
        covariance = 0.49 * np.eye(t.size) + 4 * basis @ basis.T
        log_density.append(-(np.linalg.slogdet(covariance)[1] + y @ np.linalg.solve(covariance, y)))
    return Problem(
        """
  auto t = m.data("t"), y = m.data("y");
  real w = m.param("w", between(0, 20)), a = m.param("a"), b = m.param("b");
  m += normal_lpdf(a, 0, 2) + normal_lpdf(b, 0, 2);
  for (int i = 0; i < t.size(); ++i)
    m += normal_lpdf(y[i], a * sin(w * t[i]) + b * cos(w * t[i]), 0.7);""",
        {"w": mean_on_grid(grid, np.array(log_density) / 2)},
        1,
        {"t": t.tolist(), "y": y.tolist()},
    )


def transit():
    """A short dip in a long series, at a time that is far from zero."""
    rng = np.random.default_rng(2)
    t = 50000 + np.arange(200) * 5.0
    y = -3 * np.exp(-0.5 * ((t - 50712) / 6) ** 2) + 0.4 * rng.normal(size=t.size)
    grid = np.linspace(50690, 50735, 4001)
    dips = -3 * np.exp(-0.5 * ((t - grid[:, None]) / 6) ** 2)
    return Problem(
        """
  auto t = m.data("t"), y = m.data("y");
  real when = m.param("when", between(0, 100000));
  for (int i = 0; i < t.size(); ++i)
    m += normal_lpdf(y[i], -3 * exp(-0.5 * square((t[i] - when) / 6)), 0.4);""",
        {"when": mean_on_grid(grid, -0.5 * (((y - dips) / 0.4) ** 2).sum(axis=1))},
        1,
        {"t": t.tolist(), "y": y.tolist()},
    )


def three_labels():
    rng = np.random.default_rng(3)
    y = np.concatenate([rng.normal(20, 1, 15), rng.normal(45, 3, 30), rng.normal(80, 2, 20)])
    return Problem(
        """
  auto y = m.data("y");
  auto w = m.params("w", 3, simplex()), mu = m.params("mu", 3), s = m.params("s", 3, lower(0));
  for (int k = 0; k < 3; ++k) m += normal_lpdf(mu[k], 50, 30) + lognormal_lpdf(s[k], 0.5, 0.7);
  for (double v : y) {
    real sum = log(w[0]) + normal_lpdf(v, mu[0], s[0]);
    for (int k = 1; k < 3; ++k) sum = log_sum_exp(sum, log(w[k]) + normal_lpdf(v, mu[k], s[k]));
    m += sum;
  }
  m.derived("in_order", mu[0] < mu[1] && mu[1] < mu[2]);""",
        {"in_order": 1 / 6, "w[0]": 1 / 3},
        6,
        {"y": y.tolist()},
    )


def factor():
    rng = np.random.default_rng(4)
    y = np.outer(rng.normal(size=10), [3, -2, 2.5, 1]) + 0.5 * rng.normal(size=(10, 4))
    return Problem(
        """
  auto y = m.data("y");
  auto load = m.params("load", y.cols()), score = m.params("score", y.rows());
  for (int j = 0; j < y.cols(); ++j) m += normal_lpdf(load[j], 0, 3);
  for (int i = 0; i < y.rows(); ++i) {
    m += normal_lpdf(score[i], 0, 1);
    for (int j = 0; j < y.cols(); ++j) m += normal_lpdf(y(i, j), load[j] * score[i], 0.5);
  }""",
        {"load[0]": 0},
        2,
        {"y": y.tolist()},
    )


MULTIMODAL = {
    "period": period(),
    "transit": transit(),
    "three labels": three_labels(),
    "sign of a factor": factor(),
    "three unlike modes": Problem(
        """
  real x = m.param("x");
  m += log_mix(0.5, normal_lpdf(x, 12345, 10),
               log_mix(0.4, normal_lpdf(x, -500, 1), normal_lpdf(x, 3, 0.1)));""",
        {"x": 0.5 * 12345 - 0.2 * 500 + 0.3 * 3},
        3,
    ),
    "far apart in the logarithm": Problem(
        """
  real k = m.param("k", lower(0));
  m += log_mix(0.3, lognormal_lpdf(k, 35, 0.2), lognormal_lpdf(k, -4, 0.5));
  m.derived("large", k > 1e6);""",
        {"large": 0.3},
        2,
    ),
    "narrow beside wide": Problem(
        """
  auto x = m.params("x", 3);
  const double centre[] = {40, -70, 15};
  real near = 0, far = 0;
  for (int i = 0; i < 3; ++i) {
    near += normal_lpdf(x[i], 0, 1);
    far += normal_lpdf(x[i], centre[i], 0.3);
  }
  m += log_mix(0.5, near, far);""",
        {"x[1]": -35},
        2,
    ),
    "two boxes": Problem(
        """
  real x = m.param("x");
  m += select((x > 0 && x < 1) || (x > 300 && x < 304), 0, -infinity);""",
        {"x": 0.2 * 0.5 + 0.8 * 302},
        2,
    ),
    "two sensors": Problem(
        """
  real x = m.param("x"), y = m.param("y");
  m += normal_lpdf(500, sqrt(square(x - 1000) + square(y - 200)), 0.5);
  m += normal_lpdf(500, sqrt(square(x - 1480) + square(y - 560)), 0.5);""",
        {"x": 1240, "y": 380},
        2,
    ),
    "a centre that takes its effects along": Problem(
        """
  real mu = m.param("mu");
  auto z = m.params("z", 20);
  m += student_t_lpdf(mu, 4, 0, 0.05) + student_t_lpdf(300, 4, mu, 0.05);
  for (int i = 0; i < 20; ++i) m += normal_lpdf(z[i], mu, 1);""",
        {"mu": 150},
        2,
    ),
    "a light mode in 20 dimensions": Problem(
        """
  auto x = m.params("x", 20);
  real near = 0, far = 0;
  for (int i = 0; i < 20; ++i) {
    near += normal_lpdf(x[i], 0, 1);
    far += normal_lpdf(x[i], i % 3 == 0 ? 25 : -10, 1.2);
  }
  m += log_mix(0.97, near, far);""",
        {"x[0]": 0.75},
        2,
    ),
}

# These have many local maxima, or none that is proper, and are yet one body of mass.
CONNECTED = {
    "ring": Problem(
        """
  real x = m.param("x"), y = m.param("y");
  m += normal_lpdf(sqrt(x * x + y * y), 10, 0.5);""",
        {"x": 0},
        1,
    ),
    "ripples": Problem(
        """
  auto x = m.params("x", 3);
  for (int i = 0; i < 3; ++i) m += normal_lpdf(x[i], 0, 10) + log(1 + 0.5 * cos(5 * x[i]));""",
        {"x[0]": 0},
    ),
    "kinks and walls": Problem(
        """
  auto x = m.params("x", 6);
  for (int i = 0; i < 3; ++i) m += double_exponential_lpdf(x[i], i, 2);
  for (int i = 3; i < 6; ++i) m += exponential_lpdf(x[i], 1);""",
        {"x[2]": 2, "x[4]": 1},
        1,
    ),
    "steps": Problem(
        """
  auto x = m.params("x", 2);
  for (int i = 0; i < 2; ++i) m += normal_lpdf(floor(x[i]), 0, 3);""",
        {"x[0]": 0.5},
        1,
    ),
}
