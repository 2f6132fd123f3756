# Sine profile carried to an outflow layer at x = 1, with no source
# The problem of Eriksson and Johnson. The boundary values come from exact.
domain:
  x: [0, 1]
  y: [0, 1]
params:
  s: sqrt(1 + 4*eps^2*pi^2)
  r1: (1 + s)/(2*eps)
  r2: -2*eps*pi^2/(1 + s) # equal to (1 - s)/(2*eps), which cancels for small eps
eps: 1e-4
b: [1, 0]
f: 0
exact: sin(pi*y)*(exp(r1*(x - 1)) - exp(r2*(x - 1)))/(exp(-r1) - exp(-r2))
layer: x > 1 - 5*eps
