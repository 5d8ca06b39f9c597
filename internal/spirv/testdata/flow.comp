// keeps: OpLoopMerge .* Unroll
// keeps: OpSwitch .* -2 
// keeps: OpDecorate %\w+ NoContraction
// keeps: OpDecorate %unused SpecId 7
// keeps: OpSpecConstantOp %bool SLessThan
// keeps: BuiltIn WorkgroupSize
// keeps: OpMemberDecorate %Data 1 RowMajor
// keeps: OpMemberName %Data 2 "values"
// keeps: OpLine %\w+ 30 0
// flags: -g
#version 450
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int n = 4;
layout(constant_id = 7) const float unused = 2;
layout(binding = 0) buffer Data { mat2 a; layout(row_major) mat2 b; int values[]; };
shared int cache[n * 2];
int find(int x) {
  [[unroll]] for (int i = 0; i < n; i++) {
    if (values[i] == x && n > 2) return i;
    switch (x) { case -2: x++; case 1: continue; case 2: break; default: return -1; }
  }
  do x ^= 5; while (x >= 9 != (x < 20));
  return x;
}
void main() {
  cache[gl_LocalInvocationIndex] = find(values.length());
  barrier();
  atomicAdd(values[0], subgroupAdd(cache[1]));
  precise float p = a[0].x * a[0].y + b[1].x;
  a = inverse(a * b) * p;
}
