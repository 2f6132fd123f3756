# A resonance, at which exponentially small terms decide the slope. u = -x away from x = 2.
domain: {x: [-1, 2]}
eps: 0.01
b: x
c: -1
boundary: {left: 1, right: 2}
