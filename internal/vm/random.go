package vm

// Random draws. All is 32-bit arithmetic, so every executor gets the same bits.

// The constants of [Scramble], which are those of Wellons's lowbias32, and the stride between draws.
const (
	ScrambleFirst  = 0x7feb352d
	ScrambleSecond = 0x846ca68b
	DrawStride     = 0x9e3779b9
)

// Scramble is a bijection in which each bit of the result depends on every bit of x.
func Scramble(x uint32) uint32 {
	x = (x ^ x>>16) * ScrambleFirst
	x = (x ^ x>>15) * ScrambleSecond
	return x ^ x>>16
}

// StepKey is what all draws of one function in one step share.
func StepKey(seed, step uint32, f Function) uint32 {
	return Scramble(Scramble(Scramble(seed+DrawStride)+step) + uint32(f))
}

// ParticleKey is what all draws of one particle share, under a [StepKey].
func ParticleKey(stepKey, id uint32) uint32 { return Scramble(id+DrawStride) ^ stepKey }

// Draw returns a multiple of 2^-24 that is at least 0 and below 1.
func Draw(particleKey, number uint32) float32 {
	return float32(float32(int32(Scramble(particleKey+number*DrawStride)>>8)) * 0x1p-24)
}
