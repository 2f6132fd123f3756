# Interior layer along x = 1/2
# Guo, Li and Xia, Task 2. f and the boundary values come from exact.
# Published at eps = 0.5, 0.1, 0.05 and 0.01.
domain:
  x: [0, 1]
  y: [0, 1]
eps: 0.01
b: [x - 0.5, 0]
exact: tanh((x - 0.5)/eps)
layer: abs(x - 0.5) < 5*eps
