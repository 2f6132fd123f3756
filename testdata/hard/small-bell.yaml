# A small source of unit strength, written as a high power. u(0.56, 0.36) = 1.438862.
domain: {x: [0, 1], y: [0, 1]}
eps: 1
f: (sin(2.7*x)*sin(4.1*y))^200000*2.7*4.1*200000/(2*pi)
boundary: 1
