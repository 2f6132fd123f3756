# A smooth solution on an annulus
domain:
  circle: {centre: [0, 0], radius: 1}
  holes:
    - {circle: {centre: [0, 0], radius: 0.4}}
eps: 1
b: [1, 0.5]
exact: sin(2*x + y) + x*y
