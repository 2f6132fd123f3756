# Laplace's equation with a singular gradient at a re-entrant corner
# theta runs from 0 to 3*pi/2. It jumps in the middle of the missing quadrant, away from the sides.
domain:
  polygon: [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]
params:
  theta: 3*pi/4 + atan2(-x - y, y - x)
eps: 1
f: 0
exact: (x^2 + y^2)^(1/3)*sin(2*theta/3)
