package spv

import "testing"

func TestEveryOpcodeFindsItsGrammar(t *testing.T) {
	for i := range instructions {
		want := &instructions[i]
		if got := want.Op.Grammar(); got != want {
			t.Errorf("%s: found %v", want.Name, got)
		}
	}
	for _, op := range []Op{9, 65535} {
		if got := op.Grammar(); got != nil {
			t.Errorf("opcode %d is not assigned, but found %s", op, got.Name)
		}
	}
}

func TestNames(t *testing.T) {
	for want, got := range map[string]string{
		"OpLoad":        Op(61).String(),
		"StorageBuffer": StorageClass(12).String(),
		"InverseSqrt":   GLSL(32).String(),
		"77777":         BuiltIn(77777).String(),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
