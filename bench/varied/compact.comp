#version 450
// Counts the values that pass a test, with atomics on one word.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint values[]; };
layout(binding = 1) buffer Counters { uint count, largest; };
layout(binding = 2) writeonly buffer Out { uint kept[]; };

void main() {
    uint value = values[gl_GlobalInvocationID.x];
    if (value % 3 != 0) return;
    kept[atomicAdd(count, 1)] = value;
    atomicMax(largest, value);
}
