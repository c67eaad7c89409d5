package bundle

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/lux/lux/internal/flat"
	"github.com/lux/lux/ir"
)

// meaning leaves out what plays no part in the code: lines, defaults and estimates.
var meaning = &flat.Format{Omit: []string{
	"ir.Func.Pos", "ir.Func.Loose", "ir.Var.Pos", "ir.Stage.Pos", "ir.Stage.BoundPos", "ir.Constraint.Pos",
	"ir.Var.Default", "ir.Var.Estimate", "ir.Spec.Estimate", "ir.Graph.units", "ir.Graph.replacements",
}}

// Fingerprint is the same for two graphs only if the plans of one serve the other.
func Fingerprint(g *ir.Graph) string {
	sum := sha256.Sum256(meaning.Append(nil, g, nil))
	return hex.EncodeToString(sum[:16])
}
