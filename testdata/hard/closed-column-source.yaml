# A column with a source and no flux through either wall. u(1) = 632121.455.
domain: {x: [0, 1]}
eps: 1e-6
b: 1
c: 1
f: 1
boundary: {left: {robin: {alpha: 1/eps, value: 0}}, right: {robin: {alpha: -1/eps, value: 0}}}
