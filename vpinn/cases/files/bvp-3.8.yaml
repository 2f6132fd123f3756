# 1D, smooth, with reaction lambda and a nonzero boundary value
# Yoo and Lee, Example 3.8. f and the boundary values come from exact.
domain:
  x: [0, 1]
params:
  lambda: 7
eps: 1
b: tan(pi*x/6)
c: lambda
exact: sin(pi*x/6)
