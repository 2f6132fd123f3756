# A hump carried round a quarter turn, with thin layers at its feet. u(0, 0.30375) = 8.69153e-4.
domain: {x: [0, 1], y: [0, 1]}
eps: 1e-8
b: [-y, x]
boundary:
  bottom: where(0.3 < x < 0.7, sin(pi*(x - 0.3)/0.4)^2, 0)
  left: {neumann: 0}
  all: 0
