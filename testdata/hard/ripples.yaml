# A source with 5,000 periods. u = x(1 - x)/2 + sin(10000 pi x)/(10000 pi^2).
domain: {x: [0, 1]}
eps: 1
f: 1 + 10000*sin(10000*pi*x)
boundary: 0
