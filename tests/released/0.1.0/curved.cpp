// A banana, for which the tuned proposal has several components.
void model(Model& m) {
  real x = m.param("x"), y = m.param("y");
  m += normal_lpdf(x, 0, 1) + normal_lpdf(y, square(x), 0.5);
}
