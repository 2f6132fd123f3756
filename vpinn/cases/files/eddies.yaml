# Several eddies, with a steep front in the boundary data
# No closed form; -1 <= u <= 1.
domain:
  x: [0, 1]
  y: [0, 2]
eps: 1/200
b: [sin(6*y), cos(6*x)]
boundary: tanh(1 - 50*(x - y))
