// keeps: OpCooperativeMatrixMulAddKHR
// keeps: OpMatrixTimesScalar
// keeps: BFloat16KHR
// keeps: MakePointerVisible
// flags: --target-env vulkan1.3
#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_bfloat16 : require
layout(local_size_x = 32) in;
layout(binding = 0) coherent buffer Data { float data[]; };
void main() {
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> a;
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b = coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>(2.0);
  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> c;
  coopMatLoad(a, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  bf16vec2 narrow = bf16vec2(data[0], 1.5);
  a[a.length() - 1] = float(narrow.yx.y);
  c = coopMatMulAdd(a * 2.0, b + b, c);
  coopMatStore(c, data, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}
