# Extremes that lie between grid points. u = sin(3 pi x) sin(3 pi y), from -1 to 1.
domain: {x: [0, 1], y: [0, 1]}
eps: 1
f: 18*pi^2*sin(3*pi*x)*sin(3*pi*y)
boundary: 0
