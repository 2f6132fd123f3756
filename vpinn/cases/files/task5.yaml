# Outflow layers at x = 1 and y = 1 that meet in a corner
# Guo, Li and Xia, Task 5. The boundary values come from exact.
domain:
  x: [0, 1]
  y: [0, 1]
params:
  X: exp(2*(x - 1)/eps)
  Y: exp(3*(y - 1)/eps)
eps: 1e-8
b: [2, 3]
c: 1
# Stated, because a derived f has terms of size 1/eps that cancel.
f: (x - X)*(y^2 + 6*y - 2*eps - Y) + 2*(y^2 - Y)
exact: (x - X)*(y^2 - Y)
layer: x > 1 - 5*eps/2 or y > 1 - 5*eps/3
