# Outflow layer at x = 1, whose height varies along the wall
# Guo, Li and Xia, Task 3. f and the boundary values come from exact.
# Published at eps = 0.5, 0.1, 0.05 and 0.01.
domain:
  x: [0, 1]
  y: [0, 1]
eps: 0.01
b: [1, 0]
exact: (1 - exp((x - 1)/eps))*sin(pi*y)
layer: x > 1 - 5*eps
