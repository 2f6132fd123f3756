# A strip of length 1e6, warmed at one end. u = 300 + exp(-pi x) sin(pi y).
domain: {x: [0, 1e6], y: [0, 1]}
eps: 1
boundary: {left: 300 + sin(pi*y), all: 300}
