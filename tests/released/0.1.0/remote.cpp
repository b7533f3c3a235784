// A gamma density that is NaN below 40, so starts take many attempts and NaNs are counted.
void model(Model& m) {
  real x = m.param("x");
  m += 2 * log(x - 40) - x;
}
