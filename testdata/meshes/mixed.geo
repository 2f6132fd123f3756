// [0, 2] x [0, 1], with triangles on the left and quadrilaterals on the right.
//   gmsh -2 mixed.geo
//   gmsh -2 mixed.geo -bin -save_parametric -order 2 -format msh22 -o mixed-2.2-binary.msh
//   gmsh -2 mixed.geo -bin -save_parametric -part 2 -o mixed-partitioned.msh
Point(1) = {0, 0, 0}; Point(2) = {1, 0, 0}; Point(3) = {2, 0, 0};
Point(4) = {2, 1, 0}; Point(5) = {1, 1, 0}; Point(6) = {0, 1, 0};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {4, 5};
Line(5) = {5, 6}; Line(6) = {6, 1}; Line(7) = {2, 5};
Curve Loop(1) = {1, 7, 5, 6};
Curve Loop(2) = {7, -4, -3, -2}; // clockwise
Plane Surface(1) = {1};
Plane Surface(2) = {2};
Transfinite Curve{1:7} = 3;
Transfinite Surface{2};
Recombine Surface{2};
Physical Curve("inlet") = {6};
Physical Curve("outlet") = {3};
Physical Curve("lower wall") = {1, 2};
Physical Curve("interface") = {7};
Physical Surface("copper") = {1};
Physical Surface("steel") = {2};
Mesh.MeshSizeMin = 0.5;
