#version 450
// A matrix transposed through a padded tile of shared memory.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };
layout(push_constant) uniform Params { uint n; };

shared float tile[16][17];

void main() {
    uvec2 l = gl_LocalInvocationID.xy, g = gl_GlobalInvocationID.xy, flipped = gl_WorkGroupID.yx * 16 + l;
    if (g.x < n && g.y < n) tile[l.y][l.x] = src[g.y * n + g.x];
    barrier();
    if (flipped.x < n && flipped.y < n) dst[flipped.y * n + flipped.x] = tile[l.x][l.y];
}
