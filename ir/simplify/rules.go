package simplify

import "github.com/lux/lux/ir"

// A rule is "before => after", each in Go's syntax. x, y and z match any value,
// c and d constants, and p and q booleans. Numbers take the type of x. Functions
// are the operations of package ir, by the names that they print with.
//
// The tests try every rule on edge values and random ones of every type that its
// group covers.
var ruleGroups = []struct {
	covers func(ir.Type) bool
	rules  []string
}{
	{isNumber, []string{
		"x - 0 => x",
		"x * 1 => x",
		"x / 1 => x",
		"min(x, x) => x",
		"max(x, x) => x",
		"min(min(x, c), d) => min(x, min(c, d))",
		"max(max(x, c), d) => max(x, max(c, d))",
		"abs(abs(x)) => abs(x)",
	}},
	{isAnything, []string{
		"choose(true, x, y) => x",
		"choose(false, x, y) => y",
		"choose(p, x, x) => x",
		"lazy(true, x, y) => x",
		"lazy(false, x, y) => y",
		"choose(not(p), x, y) => choose(p, y, x)",
		"choose(p, choose(p, x, y), z) => choose(p, x, z)",
		"choose(p, x, choose(p, y, z)) => choose(p, x, z)",
	}},
	{isWrapping, []string{
		"x + 0 => x",
		"x - x => 0",
		"x * 0 => 0",
		"x % 1 => 0",
		"x - c => x + (0 - c)",
		"(x + c) + d => x + (c + d)",
		"(x * c) * d => x * (c * d)",
		"(x + y) - y => x",
		"(x + y) - x => y",
		"(x - y) + y => x",
		"x & 0 => 0",
		"x | 0 => x",
		"x ^ 0 => x",
		"x ^ x => 0",
		"(x & c) & d => x & (c & d)",
		"x << 0 => x",
		"x >> 0 => x",
	}},
	{ir.Type.IsInteger, []string{
		"x / 0 => 0",
		"x % 0 => 0",
		"x == x => true",
		"x != x => false",
		"x < x => false",
		"x <= x => true",
		"not(x < y) => y <= x",
		"not(x <= y) => y < x",
	}},
	{isBits, []string{
		"x & x => x",
		"x | x => x",
		"not(not(x)) => x",
	}},
	{ir.Type.IsBool, []string{
		"x & true => x",
		"x & false => false",
		"x | true => true",
		"x | false => x",
		"x & not(x) => false",
		"x | not(x) => true",
		"choose(p, true, false) => p",
	}},
	{ir.Type.IsFloat, []string{
		"neg(neg(x)) => x",
		"x + neg(y) => x - y",
		"floor(floor(x)) => floor(x)",
		"pow(x, 1) => x",
		"pow(x, 2) => x * x",
	}},
}

func isAnything(ir.Type) bool   { return true }
func isNumber(t ir.Type) bool   { return !t.IsBool() }
func isWrapping(t ir.Type) bool { return t.IsInteger() && !t.IsIndex() }
func isBits(t ir.Type) bool     { return t.IsBool() || isWrapping(t) }
