// keeps: OpImageSampleImplicitLod .* ConstOffset
// keeps: OpDecorate %\w+ NonUniform
// keeps: OpDecorate %\w+ RelaxedPrecision
// keeps: InterpolateAtCentroid
// keeps: OpKill
// flags: --target-env vulkan1.0
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform texture2D maps[];
layout(binding = 1) uniform sampler linear;
layout(binding = 2, r32ui) uniform coherent uimage2D counts;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int which;
layout(location = 0) out mediump vec4 color;
void main() {
  mediump vec4 c = textureOffset(sampler2D(maps[nonuniformEXT(which)], linear), uv, ivec2(0));
  if (c.a < dFdx(uv.x)) discard;
  imageAtomicAdd(counts, ivec2(interpolateAtCentroid(uv)), imageLoad(counts, ivec2(1)).x);
  color = c * c;
}
