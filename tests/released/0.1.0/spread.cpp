// The mean and spread of a few values, with a derived quantity and a proposal of its own.
void model(Model& m) {
  auto y = m.data("y");
  real mu = m.param("mu"), sigma = m.param("sigma", lower(0));
  m += normal_lpdf(mu, 0, m.scalar("prior_sd")) + lognormal_lpdf(sigma, 0, 1);
  for (int i = 0; i < y.size(); ++i) m += normal_lpdf(y[i], mu, sigma);
  m.derived("positive", mu > 0);
}

void propose(Proposal& p) {
  int i = p.step_number() % 2;
  p.set(i, p.current(i) + p.step_size() * p.normal());
}
