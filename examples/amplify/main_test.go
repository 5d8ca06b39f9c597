package main

func Example() {
	main()
	// Output: [0.25 -0.5 1]
}
