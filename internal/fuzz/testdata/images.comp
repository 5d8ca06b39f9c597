#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0) uniform sampler2D source[2];
layout(binding = 1) uniform samplerCube sky;
layout(binding = 2, rgba8) uniform image2D target;
layout(binding = 3, r32ui) uniform uimageBuffer counts;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 c = textureLod(source[at.y], vec2(at) / 3, 0.5) + textureLod(sky, vec3(at, -1), 0);
    imageStore(target, at - 1, c + textureGather(source[0], c.xy, 1) + imageLoad(target, at));
    imageAtomicAdd(counts, at.x - 2, imageSize(target).x);
}
