// Package fmath is the one definition of each float32 math function.
package fmath
