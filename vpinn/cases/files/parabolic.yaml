# Parabolic layers along y = 0 and y = 1, and an outflow layer at x = 1
# No closed form. Away from the layers u = x.
domain:
  x: [0, 1]
  y: [0, 1]
eps: 1e-8
b: [1, 0]
f: 1
boundary: 0
