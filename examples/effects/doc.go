// Package effects has six particle effects, each whole in its file. To see one:
//
//	weft fx render examples/effects/fire.go -o fire.gif
package effects
