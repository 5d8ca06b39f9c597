#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 12) in;
layout(constant_id = 0) const int n = 5;
struct Item { vec3 at; uint tag; mat2 turn; };
layout(binding = 0) buffer A { uint count; Item items[]; };
layout(binding = 1) buffer B { uint words[]; };
shared uint tile[12];

uint pick(uint x, inout uint local[n]) {
    switch (x & 3) {
    case 0: local[x % 7] = x;
    case 1: return local[1];
    }
    return subgroupShuffle(x, x);
}

void main() {
    uint i = gl_GlobalInvocationID.x, local[n];
    for (uint k = 0; k < words[i] % 9; k++) {
        if (items[k].tag == i) break;
        items[i].at.xy = items[k].turn * sin(items[i].at.zy);
        tile[k] += pick(k + i, local);
    }
    barrier();
    words[atomicAdd(count, 1)] = subgroupInclusiveAdd(tile[i / 2]) / words[1];
}
