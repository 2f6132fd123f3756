# An insulated fin of length L = 1e5 and thickness 1. u = x/L - x^2/(2 L^2).
domain: {x: [0, 1e5], y: [0, 1]}
eps: 1
f: 1e-10
boundary: {left: 0, all: {neumann: 0}}
