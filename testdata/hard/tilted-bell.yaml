# A small, tilted source of unit strength. u(0.4, 0.58) = 1.44912652.
domain: {x: [0, 1], y: [0, 1]}
params:
  p: (x + y - 0.95)/sqrt(2)
  q: (x - y + 0.21)/sqrt(2)
eps: 1
f: exp(-(p/0.001)^2 - (q/0.0005)^2)/(pi*5e-7)
boundary: 1
