// Groups so far apart that no chain visits a small tau, where the prior tau^(shape - 1) decides.
void model(Model& m) {
  real mu = m.param("mu"), tau = m.param("tau", lower(0));
  auto theta = m.params("theta", 8);
  m += (m.scalar("shape") - 1) * log(tau);
  for (int i = 0; i < 8; ++i) {
    m += normal_lpdf(theta[i], mu, tau) + normal_lpdf(3.0 * i + 5, theta[i], 1);
  }
}
