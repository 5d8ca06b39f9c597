// keeps: OpTypeForwardPointer
// keeps: Aligned 8
// keeps: OpExtInstWithForwardRefsKHR
// keeps: DebugFunctionDefinition
// keeps: DebugDeclare
// keeps: DebugScope
// keeps: DebugLine
// flags: -gV --target-env vulkan1.2
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; int16_t weight; };
layout(push_constant) uniform Root { Node first; };
int16_t total(Node at) {
  int16_t sum = int16_t(-3);
  for (; uint64_t(at) != 0; at = at.next) sum += at.weight;
  return sum;
}
void main() { first.weight = total(first); }
