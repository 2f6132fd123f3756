# 1D, no convection, with a layer of width sqrt(eps) at each end
# Problem 14 of Cash and Mazzia. The boundary values come from exact.
domain:
  x: [-1, 1]
eps: 1e-6
c: 1
f: (1 + eps*pi^2)*cos(pi*x)
exact: cos(pi*x) + exp((x - 1)/sqrt(eps)) + exp(-(x + 1)/sqrt(eps))
layer: abs(x) > 1 - 5*sqrt(eps)
