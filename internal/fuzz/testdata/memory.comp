#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
layout(local_size_x = 16) in;
layout(buffer_reference) buffer Node { uint value[]; };
layout(binding = 0) buffer A { uint8_t bytes[]; } parts[3];
layout(binding = 1) buffer B { uint64_t total; double wide[]; };
layout(set = 1, binding = 0) buffer C { f16vec2 halves[]; };
layout(push_constant) uniform P { uint shift; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    uint x = parts[nonuniformEXT(i % 4)].bytes[i + shift];
    Node(uint64_t(16 + 4 * i)).value[x] = x;
    wide[x] = wide[i] * halves[i].y;
    halves[i] += f16vec2(wide.length());
    atomicAdd(total, uint64_t(x) << i);
}
