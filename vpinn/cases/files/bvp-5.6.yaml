# 1D, flow toward x = 0 at rate k, with a polynomial and exponential solution
# Yoo and Lee, Example 5.6. f and the boundary values come from exact.
# The contraction bound has gamma = k/2 + lambda.
domain:
  x: [0, 1]
params:
  lambda: 7
  k: 7
eps: 1
b: -k*x
c: lambda
exact: x*(1 - x)*exp(x) + x^2
