// Huge bounds, from which 0.1.0 measured its coordinates. The means are 0.7, 2.5 and -3.
void model(Model& m) {
  real x = m.param("x", between(-1e12, 1e12));
  real s = m.param("s", between(0, 1e30));
  real y = m.param("y", lower(-1e11));
  m += normal_lpdf(x, 0.7, 1) + gamma_lpdf(s, 5, 2) + normal_lpdf(y, -3, 1);
}
