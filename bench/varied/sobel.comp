#version 450
// An edge filter on packed RGBA pixels, with early exits at the border.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer In { uint src[]; };
layout(binding = 1) writeonly buffer Out { uint dst[]; };
layout(push_constant) uniform Params { int width, height; };

float luma(ivec2 p) {
    if (p.x < 0 || p.y < 0 || p.x >= width || p.y >= height) return 0.0;
    return dot(unpackUnorm4x8(src[p.y * width + p.x]).rgb, vec3(0.299, 0.587, 0.114));
}

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    if (p.x >= width || p.y >= height) return;
    vec2 slope = vec2(0.0);
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            slope += vec2(dx * (2 - abs(dy)), dy * (2 - abs(dx))) * luma(p + ivec2(dx, dy));
    dst[p.y * width + p.x] = uint(min(length(slope), 1.0) * 255.0) * 0x010101u;
}
