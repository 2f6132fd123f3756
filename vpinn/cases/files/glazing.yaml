# A recirculating flow beside a hot wall, with a jump at two corners
# The double-glazing problem of Elman, Silvester and Wathen. No closed form; u(0, 0) = 1/4.
domain:
  x: [-1, 1]
  y: [-1, 1]
eps: 1/200
b: ["2*y*(1 - x^2)", "-2*x*(1 - y^2)"]
boundary:
  all: 0
  right: 1
