#version 450
// Scales an image to the size of another.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) uniform writeonly image2D target;

void main() {
	ivec2 at = ivec2(gl_GlobalInvocationID.xy);
	vec2 step = 1 / vec2(imageSize(target));
	imageStore(target, at, textureGrad(source, (at + 0.5) * step, vec2(step.x, 0), vec2(0, step.y)));
}
