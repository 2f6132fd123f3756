# A step in the inflow data, carried across at an angle. 0 <= u <= 1, and u(0.5, 0.5) = 0.61965815.
domain: {x: [0, 1], y: [0, 1]}
eps: 1e-3
b: [cos(pi/6), sin(pi/6)]
boundary: {left: y > 0.2, bottom: 0, all: {neumann: 0}}
