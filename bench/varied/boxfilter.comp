#version 450
// A filter on packed pixels whose radius is known only at run time, dispatched in one dimension.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer In { uint src[]; };
layout(binding = 1) writeonly buffer Out { uint dst[]; };
layout(push_constant) uniform Params { int width, height, radius; };

void main() {
    int i = int(gl_GlobalInvocationID.x), x = i % width, y = i / width;
    if (y >= height) return;
    uvec4 sum = uvec4(0);
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
            uint pixel = src[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
            sum += uvec4(pixel, pixel >> 8, pixel >> 16, pixel >> 24) & 255u;
        }
    sum /= uint((2 * radius + 1) * (2 * radius + 1));
    dst[i] = sum.r | sum.g << 8 | sum.b << 16 | sum.a << 24;
}
