// A beta density, which a small `shape` piles up at 1, and a quantity that is NaN below `least`.
void model(Model& m) {
  real p = m.param("p", between(0, 1));
  m += beta_lpdf(p, 2, m.scalar("shape"));
  m.derived("root", sqrt(p - m.scalar("least")));
}
