package opt

func (r *flowRound) threadFlags() bool { return false }
