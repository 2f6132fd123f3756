# A tanh layer along an ellipse, in a sheared flow
# Unlike Task 6's layer, it has not the shape of the curved space's atoms.
# f and the boundary values come from exact.
domain:
  x: [0, 1]
  y: [0, 1]
params:
  # Zero on the ellipse.
  front: 40*(((x - 0.45)/0.3)^2 + ((y - 0.55)/0.22)^2 - 1)/3
eps: 1e-6
b: [1 + y, 0.5]
c: 1
exact: (1 + sin(2*x + y))*tanh(front) + cos(3*x*y)
