# 1D, with an interior layer of width sqrt(eps) where the flow converges
# Problem 10 of Cash and Mazzia. The boundary values come from exact.
domain:
  x: [-1, 1]
eps: 1e-6
b: -x
f: 0
exact: 1 + erf(x/sqrt(2*eps))/erf(1/sqrt(2*eps))
layer: abs(x) < 5*sqrt(eps)
