# Two jumps in the inflow data carried round a quarter circle
# No closed form; 0 <= u <= 1. The layers lie on the circles of radius 1/3 and 2/3.
domain:
  x: [0, 1]
  y: [0, 1]
eps: 1e-8
b: [-y, x]
boundary:
  all: 0
  left: {neumann: 0}
  bottom:
    - where: 1/3 < x < 2/3
      dirichlet: 1
    - dirichlet: 0
