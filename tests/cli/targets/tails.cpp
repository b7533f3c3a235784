// Functions of one standard normal whose tails are known, from light to far too heavy. `spread` is
// the sd of the lognormal's logarithm.
void model(Model& m) {
  real z = m.param("z"), w = m.param("w");
  m += normal_lpdf(z, 0, 1) + normal_lpdf(w, 0, 1);
  m.derived("lognormal", exp(m.scalar("spread") * z));
  m.derived("cauchy", z / w);
  m.derived("slab", z * select(w > 1.645, 30.0, 1.0));
  m.derived("event", z > m.scalar("threshold"));
  m.derived("cost", select(z > m.scalar("threshold"), 105.0, 5.0));
  m.derived("constant", 6.022e23);
}
