#version 450
// Inverts the colours of rgba8 pixels, in place, a row for each y.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Picture { uint pixels[]; };

void main() {
    uvec3 id = gl_GlobalInvocationID, size = gl_NumWorkGroups;
    pixels[(id.z * size.y + id.y) * size.x + id.x] ^= 0xffffff;
}
