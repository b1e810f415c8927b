"""From a graph's steps to a plan of GLSL kernels, with tinygrad as the compiler."""
