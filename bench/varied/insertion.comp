#version 450
// Each invocation sorts a short list in a local array, and keeps its median.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float samples[]; };
layout(binding = 1) writeonly buffer Out { float medians[]; };
layout(push_constant) uniform Params { uint count; };

void main() {
    float sorted[16];
    for (uint i = 0; i < count; i++) {
        float next = samples[gl_GlobalInvocationID.x + i];
        uint at = i;
        for (; at > 0 && sorted[at - 1] > next; at--) sorted[at] = sorted[at - 1];
        sorted[at] = next;
    }
    medians[gl_GlobalInvocationID.x] = sorted[count / 2];
}
