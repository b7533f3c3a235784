// Eight measurements with an sd of 1 each, and `tau` between them. The likelihood is level as tau
// vanishes, 170 below its peak, so everything depends on the prior tau^(shape - 1). Beside it are
// a free x, whose density falls as |x|^-power far below its peak, and a share p.
void model(Model& m) {
  real mu = m.param("mu"), tau = m.param("tau", lower(0));
  m += (m.scalar("shape") - 1) * log(tau);
  for (int i = 0; i < 8; ++i) m += normal_lpdf(3.0 * i - 10, mu, sqrt(1 + tau * tau));

  real x = m.param("x");
  m += log_sum_exp(-0.5 * x * x, -200 - m.scalar("power") * log1p(abs(x)));

  real p = m.param("p", between(0, 1));
  m += (m.scalar("shape_at_one") - 1) * log1p(-p) + log_sum_exp(-200 * p * p, -150.0);
}
