# Jump in the inflow data carried across the square at an angle
# No closed form; 0 <= u <= 1. On y = 0.25 the interior layer lies near x = 0.2598.
domain:
  x: [0, 1]
  y: [0, 1]
eps: 1e-4
b: [cos(pi/3), -sin(pi/3)]
f: 0
boundary:
  all: 0
  top: 1
  left:
    - where: y > 0.7
      dirichlet: 1
    - dirichlet: 0
