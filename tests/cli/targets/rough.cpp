// A normal around 100. With `roughness`, noise is added that changes at any change of x, as the
// rounding error of terms that cancel does.
void model(Model& m) {
  real x = m.param("x");
  m += normal_lpdf(x, 100, 1) + m.scalar("roughness") * sin(1e9 * x);
}
