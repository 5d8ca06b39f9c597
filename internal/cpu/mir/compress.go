package mir

// Compressions is the table behind [Compress]. It lists for each mask the numbers
// of its lanes that are on, a byte each, padded to [Lanes].
func Compressions() []byte {
	table := make([]byte, Lanes<<Lanes)
	for mask := range 1 << Lanes {
		row := table[mask*Lanes:][:0]
		for lane := range byte(Lanes) {
			if mask>>lane&1 != 0 {
				row = append(row, lane)
			}
		}
	}
	return table
}
