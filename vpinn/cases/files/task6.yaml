# Hump with a circular interior layer
# Guo, Li and Xia, Task 6, with the factor y that the paper's formula omits.
# f and the boundary values come from exact.
domain:
  x: [0, 1]
  y: [0, 1]
params:
  # Zero on the circle of radius 1/4; it changes by 1 across one layer width.
  front: 200*(0.25^2 - (x - 0.5)^2 - (y - 0.5)^2)
eps: 1e-8
b: [2, 3]
c: 2
exact: 16*x*(1 - x)*y*(1 - y)*(0.5 + atan(front)/pi)
layer: abs(front) < 5
