#version 450
// Each workgroup sorts 256 keys in shared memory.
layout(local_size_x = 256) in;
layout(binding = 0) buffer Keys { uint keys[]; };

shared uint tile[256];

void main() {
    uint l = gl_LocalInvocationID.x;
    tile[l] = keys[gl_GlobalInvocationID.x];
    for (uint size = 2; size <= 256; size *= 2)
        for (uint reach = size / 2; reach > 0; reach /= 2) {
            barrier();
            uint other = l ^ reach;
            if (other > l) {
                uint a = tile[l], b = tile[other];
                if ((a > b) == ((l & size) == 0)) {
                    tile[l] = b;
                    tile[other] = a;
                }
            }
        }
    barrier();
    keys[gl_GlobalInvocationID.x] = tile[l];
}
