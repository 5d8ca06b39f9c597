package ir

import "github.com/weft/weft/internal/spv"

// FloatControls reports whether an entry point asks for floats as IEEE 754 has them,
// which rules out fast math. The op table rounds to nearest even and keeps denormals
// at every width, so it is an error to ask for anything else.
func (m *Module) FloatControls(e *EntryPoint) (strict bool, err error) {
	const nearestEven = 0
	for _, mode := range e.Modes {
		switch mode.Kind {
		case spv.ExecutionModeDenormFlushToZero, spv.ExecutionModeRoundingModeRTZ:
			return false, m.Func(e.Func).Errorf(0, "the execution mode %s is not supported", mode.Kind)
		case spv.ExecutionModeDenormPreserve, spv.ExecutionModeSignedZeroInfNanPreserve,
			spv.ExecutionModeRoundingModeRTE, spv.ExecutionModeFPFastMathDefault:
			strict = true
		}
	}
	for f := range m.Funcs() {
		for _, block := range f.Blocks() {
			for _, v := range block.Insts {
				if note := f.Inst(v).Note; note != 0 {
					if mode, found := m.Note(note).Word(spv.DecorationFPRoundingMode); found && mode != nearestEven {
						return false, f.Errorf(v, "the decoration FPRoundingMode is supported only as RTE")
					}
				}
			}
		}
	}
	return strict, nil
}
