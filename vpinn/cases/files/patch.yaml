# A source on the middle square, whose edges leave two interior layers
# The problem of John and Knobloch. No closed form; inside the square u = (4x - 1)(3 - 4x).
domain:
  x: [0, 1]
  y: [0, 1]
eps: 1e-8
b: [1, 0]
f: where(0.25 < x < 0.75 and 0.25 < y < 0.75, 16*(1 - 2*x), 0)
boundary: 0
