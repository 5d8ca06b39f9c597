// Package fmath is the one definition of each float32 math function. A function
// is written once against a [Machine], which either computes ([Direct]) or emits
// code, so the interpreter, the constant folder, Go kernels and generated SIMD
// code all get the same bits.
//
// # Exact functions
//
// These treat zeros, denormals, infinities and NaNs as C does, and no result
// depends on the sign or payload of a NaN except to be a NaN.
//
// Errors are in ulps, over all finite inputs, against Go's float64 functions.
// They come from sampling, not proof: "measured" is the worst found by
// go test -v -samples 20000000, and "bound" is what the tests enforce.
// Operations are Machine calls other than Const, Neg and Rare, with those on the
// rare path after the plus.
//
//	        measured  bound  operations
//	Sin     1.85      2.5    15 + 62 (|x| > 2^19)
//	Cos     1.80      2.5    17 + 61
//	Tan     3.03      3.5    20 + 75
//	Asin    2.35      2.5    17
//	Acos    1.26      1.5    20
//	Atan    1.93      2.5    18
//	Atan2   1.96      2.5    27
//	Sinh    1.62      2      25
//	Cosh    1.27      2      16
//	Tanh    2.47      3      20
//	Asinh   1.85      2.5    31
//	Acosh   2.02      2.5    28
//	Atanh   2.14      2.5    28
//	Exp     0.90      1.1    18
//	Exp2    0.87      1.1    17
//	Log     0.93      1.1    22
//	Log2    1.74      2      23
//	Pow     2.14      3      54 + 27 (x ≤ 0, or an operand not finite)
//
// Ldexp, Frexp, ToHalf and FromHalf are correctly rounded.
//
// # Fast functions
//
// The tests hold these to Vulkan's limits, for normal inputs and results. They
// hold FastSin and FastCos to that limit up to |x| = 10^5, not only to π.
//
//	          measured           operations
//	FastExp   0.60 of the limit  13
//	FastExp2  0.56 of the limit  12
//	FastLog   0.56 of the limit  14
//	FastLog2  0.44 of the limit  14
//	FastPow   0.33 of the limit  27
//	FastSin   2.6e-4 absolute    9
//	FastCos   4.7e-5 absolute    9
package fmath
