# The free solution x all but meets the boundary conditions. u is even, with u(0.9) = 0.99990688.
domain: {x: [-1, 1]}
eps: 0.01
b: x
c: -1
f: -1
boundary: 0
