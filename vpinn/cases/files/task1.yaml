# Smooth solution with no layer
# Guo, Li and Xia, Task 1. f and the boundary values come from exact.
domain:
  x: [0, 1]
  y: [0, 1]
eps: 1
b: [1, 0]
exact: sin(pi*x)*sin(pi*y)
