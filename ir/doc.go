// Package ir holds lux's intermediate representation.
//
// An algorithm is a [Graph] of [Func] values whose definitions are [Expr] nodes.
// Lowering turns it into [Stmt] trees, and ends with one [Kernel] per loop nest.
//
// Expressions are immutable and form a DAG, so code that walks them goes through
// [Walk] or a [Rewriter], which visit each node once. What is known about a
// variable's range is stored in the [Var] itself; no analysis needs a context.
package ir
