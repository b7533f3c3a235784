// Two unit normals, at 0 and 16, and no derived quantity that tells them apart.
void model(Model& m) {
  real x = m.param("x");
  m += log_mix(0.5, normal_lpdf(x, 0, 1), normal_lpdf(x, 16, 1));
}
