#version 450
// Table lookups: a binary search in a buffer, then a constant table.
layout(local_size_x = 24) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Tree { uint tree[]; };
layout(binding = 2) writeonly buffer Out { uint found[]; };

const uint nibbles[16] = uint[](12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2);

void main() {
    uint key = keys[gl_GlobalInvocationID.x], low = 0, high = tree.length();
    while (low < high) {
        uint middle = (low + high) / 2;
        if (tree[middle] < key) low = middle + 1;
        else high = middle;
    }
    found[gl_GlobalInvocationID.x] = nibbles[low & 15] | nibbles[low >> 4 & 15] << 4 | nibbles[low >> 8 & 15] << 8;
}
