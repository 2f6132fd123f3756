# 1D, constant coefficients, with an outflow layer at x = 1 for small eps
# Yoo and Lee, Example 4.5.
domain:
  x: [0, 1]
params:
  lambda: 7
  # The roots of eps*r^2 - 2*r - lambda are (1 + s)/eps and (1 - s)/eps.
  s: sqrt(1 + eps*lambda)
eps: 1
b: 2
c: lambda
f: 0
# No exponent is positive, so nothing overflows.
exact: exp((1 + s)*(x - 1)/eps)*expm1(-2*s*x/eps)/expm1(-2*s/eps)
boundary:
  left: 0
  right: 1
