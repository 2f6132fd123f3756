// An annulus of radii 1/2 and 1, in triangles of order 3: gmsh -2 annulus.geo
SetFactory("OpenCASCADE");
Circle(1) = {0, 0, 0, 0.5};
Circle(2) = {0, 0, 0, 1};
Curve Loop(1) = {2};
Curve Loop(2) = {1};
Plane Surface(1) = {1, 2};
Transfinite Curve{1} = 9;
Transfinite Curve{2} = 13;
Physical Curve("inner") = {1};
Physical Curve("outer") = {2};
Physical Surface("ring") = {1};
Mesh.MeshSizeMin = 1;
Mesh.MeshSizeMax = 1;
Mesh.ElementOrder = 3;
Mesh.SecondOrderIncomplete = 1;
