#version 450
// A sparse matrix times a vector: rows of uneven length, and loads through loaded indices.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Lengths { uint lengths[]; };
layout(binding = 1) readonly buffer Columns { uint columns[]; };
layout(binding = 2) readonly buffer Entries { float entries[]; };
layout(binding = 3) readonly buffer X { float x[]; };
layout(binding = 4) writeonly buffer Y { float y[]; };

void main() {
    uint row = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint at = row * 16, end = at + lengths[row]; at < end; at++) sum += entries[at] * x[columns[at]];
    y[row] = sum;
}
