package ir

// GCD is the greatest common divisor, which is 0 if both numbers are.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}
