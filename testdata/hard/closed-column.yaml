# A column with no flux through its right wall. u = exp(20x), so u(1) = 4.851652e8.
domain: {x: [0, 1]}
eps: 1/20
b: 1
boundary: {left: 1, right: {robin: {alpha: -1/eps, value: 0}}}
