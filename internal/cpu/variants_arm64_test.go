package cpu_test

import "github.com/weft/weft/internal/cpu/arm64"

// Some variants keep to Armv8.0, and some branch as a huge kernel must.
func init() {
	far := arm64.Host()
	far.Far = true
	variants[1].Target, variants[2].Target = arm64.Target{}, arm64.Target{Far: true}
	variants[4].Target, variants[7].Target = arm64.Target{}, far
}
