// Release 0.1.0 dropped the constant of one side alone, and so sampled another density.
void model(Model& m) {
  real x = m.param("x");
  m += select(x > 1, normal_lpdf(x, 0, 1), -x * x / 2 - log(2 * pi) / 2);
}
