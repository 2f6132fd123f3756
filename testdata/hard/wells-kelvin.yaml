# A flow with several wells, and a range far below |u|. u(-0.61) = 300.01181537.
domain: {x: [-1, 1]}
eps: 0.01
b: sin(3*pi*x) + 0.02
boundary: {left: 300, right: 301}
