// Release 0.1.0 dropped this model's constants, rightly, and later kernels keep them.
void model(Model& m) {
  real mu = m.param("mu");
  real likelihood = 0;
  for (int i = 0; i < 40; ++i) likelihood += normal_lpdf(5 + 0.1 * (i % 5), mu, 1);
  m += select(mu > 3, likelihood, -infinity);
}
