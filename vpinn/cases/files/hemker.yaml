# Flow past a hot cylinder, with a layer on the circle and two behind it
# Hemker's problem. No closed form; 0 <= u <= 1. At x = 4, u falls from 0.9 to 0.1 over 0.0723.
domain:
  x: [-3, 9]
  y: [-3, 3]
  holes:
    - {circle: {centre: [0, 0], radius: 1}, name: cylinder}
eps: 1e-4
b: [1, 0]
boundary:
  left: 0
  cylinder: 1
  all: {neumann: 0}
