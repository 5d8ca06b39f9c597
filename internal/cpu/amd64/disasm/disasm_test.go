package disasm_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu/amd64/disasm"
	"github.com/weft/weft/internal/cpu/amd64/x86"
)

func ExampleDisassemble() {
	var a x86.Assembler
	top, data := a.NewLabel(), a.NewLabel()
	a.Bind(top)
	a.Vec(x86.Vaddps, x86.S256, x86.Y0, x86.Y9, x86.AtLabel(data))
	a.Op3(x86.Shlx, x86.S32, x86.R8, x86.At(x86.R12, 4), x86.R(x86.R9))
	a.Op3(x86.Shrx, x86.S64, x86.RAX, x86.R(x86.RBX), x86.R(x86.RCX))
	a.Op3(x86.Sarx, x86.S32, x86.RAX, x86.R(x86.RBX), x86.R(x86.RCX))
	a.Op3(x86.Andn, x86.S64, x86.RAX, x86.R(x86.R15), x86.AtLabel(data))
	a.Op(x86.Blsr, x86.S32, x86.R(x86.RDX), x86.R(x86.RSI))
	a.Jcc(x86.NotEqual, top)
	a.Op0(x86.Vzeroupper)
	a.Ret()
	a.Bind(data)
	a.Data([]byte{0xc4})
	fmt.Print(disasm.Disassemble(a.Finish()))
	// Output:
	// 0000  vaddps ymm0, ymm9, ymmword ptr [rip+0x25]  ; 0x2d
	// 0008  shlx r8d, dword ptr [r12+0x4], r9d
	// 000f  shrx rax, rbx, rcx
	// 0014  sarx eax, ebx, ecx
	// 0019  andn rax, r15, qword ptr [rip+0xb]  ; 0x2d
	// 0022  blsr edx, esi
	// 0027  jne 0x0
	// 0029  vzeroupper
	// 002c  ret
	// 002d  .byte 0xc4
}

// Constants follow the code, so any bytes at all may be disassembled.
func TestArbitraryBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		code := make([]byte, 1+r.IntN(12))
		for i := range code {
			code[i] = byte(r.Uint32())
		}
		code[0] = []byte{0xc4, 0xc5, 0x62, code[0]}[r.IntN(4)]
		text := disasm.Disassemble(code)
		if lines := strings.Count(text, "\n"); lines == 0 || lines > len(code) {
			t.Fatalf("% x gives:\n%s", code, text)
		}
	}
}
