# 1D, smooth, with variable convection and zero boundary values
# Yoo and Lee, Example 3.7. f and the boundary values come from exact.
domain:
  x: [0, 1]
eps: 1
b: x
c: 10
exact: x*(1 - x)*exp(x)
