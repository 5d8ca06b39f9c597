// Package irtext prints and parses the IR, for tests and for people. It is no
// stored format: it may change with any version.
//
//	; Doubles the first @n numbers.
//	spec @n = 4u [SpecId 0]
//	buffer @data: f32
//	entry @main [LocalSize 1 1 1]
//
//	func @main() {
//	start:
//	  jump head
//	head: loop merge done continue body
//	  %i = phi start: 0u, body: %next
//	  %more = ult %i, @n
//	  branch %more, body, done
//	body:
//	  %p = access @data, 0, %i
//	  %x = load %p
//	  %y = fmul %x, 2.0 [nocontraction, at "twice.comp" 7]
//	  store %p, %y
//	  %next = iadd %i, 1u
//	  jump head
//	done:
//	  return
//	}
//
// A line ends each declaration and instruction, except after a comma and inside
// round or square brackets. Declarations may come in any order.
//
// # Types
//
//	void bool u8 u16 u32 u64 i8 i16 i32 i64 f16 f32 f64
//	vec3<f32>  mat4<vec3<f32>>                   four columns of three
//	array<f32, 8>  array<f32, @n, stride 4>  array<f32, stride 4>
//	ptr<Function, f32>
//
// # Constants
//
//	true  7u  -3  0xffu  1.5  1e9  inf  -inf  nan     bool, u32, i32 and f32
//	u64(7)  f16(1.5)  f32(0x7fc00001)                 hexadecimal gives the bits
//	vec3<f32>(1, 2, 3)  vec4<u32>(1)  Pair(1, @n)     one part fills a vector
//	vec2<f32>(zero)  u32(undef)  "text"  @name
//
// # Declarations
//
//	version 1.3                                       these three are the defaults
//	capability Shader
//	memory Logical GLSL450
//	extension "SPV_KHR_16bit_storage"
//	type Pair = struct {a: f32 [offset 0], u32 [offset 4]} [Block]
//	type Image = foreign OpTypeImage(type f32 1 0 0 0 2 1)
//	spec @n = 4u [SpecId 0]
//	const @one = vec2<f32>(1)                         a name for a constant
//	const @m: u32 = iadd @n, 1u                       a specialization operation
//	const @d: void = foreign OpExtInst "set" 1(const "text" @m)
//	global @id: ptr<Input, vec3<u32>> [BuiltIn GlobalInvocationId]
//	global @sum: ptr<Private, f32> = 1.0
//	buffer @data: f32
//	entry GLCompute "main" @main(@id) [LocalSize 64 1 1]
//	workgroupsize vec3<u32>(@n, 1, 1)
//	preamble OpSource(2 450)
//	debuginfo @d
//	debugimport "NonSemantic.Shader.DebugInfo.101"
//	keep @n
//	func @f(%a: u32, %b: f32) -> f32 [control Inline, debug @d] { ... }
//
// A buffer is short for a StorageBuffer global that holds a struct of one runtime
// array. It is in set 0, and buffers take bindings 0, 1, ... unless decorated. An
// entry point's model, name and interface may be left out.
//
// The label of a struct, a global, a function or a specialization constant is its
// name too, unless it has a dot. Those of values and blocks are not kept.
//
// # Blocks and instructions
//
// The first block is the entry, and needs no label. After a label may come
// "selection" or "loop", then "merge B", "continue B" and "control WORD...".
//
// An instruction is "%name: type = op arguments", with the op's name from the op
// table. The type may be left out where earlier values imply it.
//
//	%p: ptr<Function, f32> = local 1.0
//	%x = phi left: %a, right: 0u
//	%x = call @f(%a, 1.0)
//	%x = extract %s, 0, 2             the path comes last; so for insert
//	%x = shuffle %a, %b, 0, 5, _
//	%x = arraylength @data, 0
//	%x: f32 = foreign OpDPdx %a [effects convergent]
//	%x: vec4<f32> = foreign OpImageRead(_ _ 2 _) %image, %at, %lod
//	%x: u32 = launch 64u, 3           the bound, then the immediate
//	%x: f32 = loadat %i, true [buffer 1, scale 4, offset 8]
//	check %ok, %i, %n, 1              the kind of fault comes last
//	append @hits, %x
//	reduce @sum, %x, 6                and so does the reduction
//	jump next
//	branch %c, yes, no
//	switch %x, otherwise, 1: one, 2: two
//
// An operand of a foreign instruction, a decoration or a mode is a literal word,
// "_" for the next argument, "type T", "const C" or a label with @. A foreign
// instruction has every effect unless it lists some, or none.
//
// # Attributes
//
// In square brackets, a capitalized word is a decoration, or an entry point's mode.
// The others are:
//
//	anything      name "text"
//	entry point   exact
//	member        offset N, matrixstride N, rowmajor
//	instruction   nocontraction, relaxed, nonuniform, inbounds, nsw, nuw
//	position      at "file" LINE [COLUMN], until LINE COLUMN, debugsource C, scope C, inlinedat C, word N
//	load, store   mask Volatile|Aligned, align N, available C, visible C; for a copy, source and then the same
//	flat access   buffer N, constant, shared or private; scale N, offset N, narrow N, wide, atomic OP
//	foreign       effects reads writes volatile convergent mayfail allocates debugonly
package irtext
