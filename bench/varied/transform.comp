#version 450
// Vertices through a matrix, one to a workgroup, from tightly packed triples.
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Camera { mat4 view; };
layout(binding = 1) readonly buffer In { float points[]; };
layout(binding = 2) writeonly buffer Out { vec2 screen[]; };

void main() {
    uint i = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    vec4 p = view * vec4(points[3 * i], points[3 * i + 1], points[3 * i + 2], 1.0);
    screen[i] = p.xy / p.w;
}
