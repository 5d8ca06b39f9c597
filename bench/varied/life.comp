#version 450
// Conway's Life on a torus, in workgroups of an odd shape.
layout(local_size_x = 5, local_size_y = 3) in;
layout(binding = 0) readonly buffer In { uint cells[]; };
layout(binding = 1) writeonly buffer Out { uint next[]; };
layout(push_constant) uniform Params { uint width, height; };

void main() {
    uvec2 p = gl_GlobalInvocationID.xy;
    uint around = 0;
    for (uint dy = 0; dy < 3; dy++)
        for (uint dx = 0; dx < 3; dx++)
            around += cells[(p.y + height + dy - 1) % height * width + (p.x + width + dx - 1) % width];
    uint self = cells[p.y * width + p.x];
    next[p.y * width + p.x] = around == 3 || around - self == 3 ? 1 : 0;
}
