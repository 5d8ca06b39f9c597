package launcher

// Slices adds the elements of an array of slices.
func Slices[S ~[]T, T any](c *Call, array []S) {
	for _, data := range array {
		Slice(c, data)
	}
}
