// A precision and a scale whose logarithms are free parameters. A curvature of 0 is a flat prior,
// which leaves a plateau where the counts become Poisson, and one where the groups become equal.
void model(Model& m) {
  real log_phi = m.param("log_phi"), log_tau = m.param("log_tau");
  auto theta = m.params("theta", 8);
  m -= m.scalar("of_phi") * square(log_phi) + m.scalar("of_tau") * square(log_tau);
  const int counts[] = {0, 0, 1, 30, 2, 0, 45, 7, 0, 19, 0, 60};
  for (int count : counts) m += neg_binomial_2_lpmf(count, 14, exp(log_phi));
  for (int i = 0; i < 8; ++i) {
    m += normal_lpdf(theta[i], 0, exp(log_tau)) + normal_lpdf(3.0 * i + 5, theta[i], 1);
  }
}
