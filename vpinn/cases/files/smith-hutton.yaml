# Steep inlet profile carried round a bend to a Neumann outlet
# The problem of Smith and Hutton. No closed form; compare u on the outlet, y = 0 and x > 0.
domain:
  x: [-1, 1]
  y: [0, 1]
params:
  alpha: 10 # steepness of the inlet profile
eps: 1e-3
b: ["2*y*(1 - x^2)", "-2*x*(1 - y^2)"]
f: 0
boundary:
  all: 1 - tanh(alpha)
  bottom:
    - where: x <= 0
      dirichlet: 1 + tanh(alpha*(2*x + 1))
    - neumann: 0
