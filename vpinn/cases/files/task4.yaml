# Interior layer along x = 1/2 and outflow layer at x = 1
# Guo, Li and Xia, Task 4. f and the boundary values come from exact.
# Published at eps = 0.5, 0.1, 0.05 and 0.01.
domain:
  x: [0, 1]
  y: [0, 1]
eps: 0.01
b: [x - 0.5, 0]
exact: 1 - exp((x - 1)/eps) + tanh((x - 0.5)/eps)
layer: abs(x - 0.5) < 5*eps or x > 1 - 5*eps
