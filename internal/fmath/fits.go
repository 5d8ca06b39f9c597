// Polynomial coefficients, constant term first. Each is a minimax fit (Remez
// exchange), rounded to float32 one coefficient at a time with the rest fitted
// again. The errors are those of the rounded coefficients in exact arithmetic.

package fmath

var (
	// e^x - 1 ≈ x + x²·P(x) on [-0.3467, 0.3467], relative error 1.4e-08.
	expFit = []float32{0.49999997, 0.16666546, 0.041667435, 0.00836626, 0.0013870677}

	// 2^x ≈ P(x) on [-0.5, 0.5], relative error 3.0e-09.
	exp2Fit = []float32{1, 0.6931472, 0.24022648, 0.0555036, 0.009618506, 0.0013390806, 0.00015326471}

	// 2·atanh x ≈ 2x + x³·P(x²) on [0, 0.1716], relative error 8.1e-10.
	logFit = []float32{0.66666776, 0.39977583, 0.2987083}

	// 2·atanh(x)/ln 2 ≈ 2x/ln 2 + x³·P(x²) on [0, 0.1716], relative error 1.1e-11.
	wideLog2Fit = []float32{0.9617967, 0.5770788, 0.41192728, 0.33648974}

	// sin x ≈ x + x³·P(x²) on [0, 1.62], relative error 9.4e-09. Moved slightly
	// off the minimax so that, with its roundings, it is 1 at π/2 and never more.
	sinFit = []float32{-0.16666657, 0.008332994, -0.00019804385, 2.594415e-06}

	// tan x ≈ x + x³·P(x²) on [0, 0.81], relative error 2.3e-09.
	tanFit = []float32{0.3333336, 0.13332269, 0.05410478, 0.021050448, 0.011435484, -0.0006680616, 0.004748159}

	// asin x ≈ x + x³·P(x²) on [0, 0.5], relative error 4.9e-09.
	asinFit = []float32{0.16666752, 0.074953094, 0.045469154, 0.024184745, 0.04215838}

	// atan x ≈ x + x³·P(x²) on [0, 1], relative error 1.7e-08.
	atanFit = []float32{-0.33333153, 0.19993767, -0.14211002, 0.10665769, -0.075516604, 0.043204732, -0.016363192, 0.0029194227}

	// sinh x ≈ x + x³·P(x²) on [0, 1], relative error 2.4e-08.
	sinhFit = []float32{0.16666716, 0.008330271, 0.0002037334}

	// 2^x ≈ P(x) on [-0.5, 0.5], relative error 9.3e-08.
	fastExp2Fit = []float32{1, 0.693147, 0.24022247, 0.05550711, 0.009671291, 0.0013269521}

	// 2·atanh x ≈ x·P(x²) on [0, 0.1716], absolute error 2.4e-08.
	fastLogFit = []float32{2.000001, 0.66642016, 0.41586152}

	// 2·atanh(x)/ln 2 ≈ x·P(x²) on [0, 0.1716], absolute error 3.0e-08.
	fastLog2Fit = []float32{2.8853912, 0.96147645, 0.59884125}

	// sin x ≈ x·P(x²) on [0, 3.15], absolute error 2.6e-04.
	fastSinFit = []float32{0.9992612, -0.16565199, 0.007954405, -0.0001448297}

	// cos x ≈ P(x²) on [0, 3.15], absolute error 4.7e-05.
	fastCosFit = []float32{1, -0.4998485, 0.04151577, -0.0013418332, 1.8902061e-05}
)
