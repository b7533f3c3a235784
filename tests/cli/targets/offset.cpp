// Derived quantities that rounding may spoil, and some that only look as if it did.
void model(Model& m) {
  real x = m.param("x");
  auto shares = m.params("shares", 3, simplex());
  m += normal_lpdf(x, 10, 1);
  m.derived("shifted", m.scalar("offset") + x);
  m.derived("restored", (m.scalar("cancelled") + x) - m.scalar("cancelled"));
  m.derived("total", 1e20 * (shares[0] + shares[1] + shares[2]) * 1e-14);
  m.derived("saturated", 100 * inv_logit(5 * x + 30));
  m.derived("clamped", min(x, 3.0));
  m.derived("constant", 6.022e23);
}
