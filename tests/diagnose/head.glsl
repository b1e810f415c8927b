#version 310 es
// Each family's shader follows this, and has every thread turn one input into one output.
precision highp float;
precision highp int;
layout(local_size_x = 32) in;
layout(std430, binding = 0) readonly buffer Inputs { WORD inputs[]; };
layout(std430, binding = 1) buffer Outputs { WORD outputs[]; };
#define ID gl_GlobalInvocationID.x
#define COUNT 128u
