#version 450
// A sum: a loop that strides over the grid, a tree in shared memory, and one atomic.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer In { uint values[]; };
layout(binding = 1) buffer Out { uint total; };
layout(push_constant) uniform Params { uint n; };

shared uint partial[128];

void main() {
    uint l = gl_LocalInvocationID.x, sum = 0;
    for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * 128) sum += values[i];
    partial[l] = sum;
    for (uint reach = 64; reach > 0; reach >>= 1) {
        barrier();
        if (l < reach) partial[l] += partial[l + reach];
    }
    if (l == 0) atomicAdd(total, partial[0]);
}
