package fuzz

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// constantKey names a constant by its type and its number.
func constantKey[T ~uint8](k T) string { return fmt.Sprintf("%T(%d)", k, uint8(k)) }

// noteNodes records the kinds of node in a program and its kernels.
func noteNodes(reached map[string]bool, program ir.Stmt) {
	ops := map[ir.Op]bool{}
	ir.Walk(func(e *ir.Expr) { ops[e.Op] = true }, ir.Exprs(program)...)
	for op := range ops {
		reached[constantKey(op)] = true
	}
	ir.WalkStmt(program, func(s ir.Stmt) bool {
		reached[strings.TrimPrefix(reflect.TypeOf(s).String(), "*")] = true
		switch s := s.(type) {
		case *ir.For:
			reached[constantKey(s.Kind)] = true
		case *ir.Allocate:
			reached[constantKey(s.Memory)] = true
		case *ir.Launch:
			noteNodes(reached, s.Kernel.Body)
		}
		return true
	})
}

// A goal is something that some case should reach.
type goal struct{ group, name, key string }

// exempt gives the reason that something is no goal.
var exempt = map[string]string{
	"OpMistake":      "Compile refuses it",
	"OpExtern":       "the first pass makes an Evaluate of it",
	"lux.Compile":    "every case uses it",
	"Schedule.Clone": "it directs nothing",
	"lux.Whole":      "it only spells a Span",
}

// goals lists the directives, by reflection, and what the source under root declares:
// the functions of the language, and the IR's operations, statements, loops and memories.
func goals(root string) (list []goal, err error) {
	list = slices.Concat(directiveGoals(), rewriteGoals(), placingGoals())
	for _, folder := range []struct {
		path  string
		goals func(ast.Decl) []goal
	}{{"schedule", scheduleGoals}, {".", languageGoals}, {"ir", nodeGoals}} {
		declarations, err := parseFolder(filepath.Join(root, folder.path))
		if err != nil {
			return nil, err
		}
		for _, d := range declarations {
			list = append(list, folder.goals(d)...)
		}
	}
	return slices.DeleteFunc(list, func(g goal) bool { return exempt[g.name] != "" }), nil
}

func rewriteGoals() (list []goal) {
	for _, words := range append(slices.Clone(automatic), sharedTaps) {
		list = append(list, goal{"rewrites", strings.Trim(words, ".("), words})
	}
	return list
}

func placingGoals() (list []goal) {
	for _, words := range placings {
		list = append(list, goal{"placings", strings.Trim(words, ".("), words})
	}
	return list
}

// directiveGoals lists the methods that give something to go on directing, by reflection.
func directiveGoals() (list []goal) {
	queue := []reflect.Type{reflect.TypeFor[*schedule.Schedule]()}
	for i := 0; i < len(queue); i++ {
		for method := range queue[i].Methods() {
			if method.Type.NumOut() != 1 || !strings.HasPrefix(strings.TrimPrefix(method.Type.Out(0).String(), "*"), "schedule.") {
				continue
			}
			name := methodName(queue[i], method.Name)
			if list = append(list, goal{"directives", name, name}); !slices.Contains(queue, method.Type.Out(0)) {
				queue = append(queue, method.Type.Out(0))
			}
		}
	}
	return list
}

func parseFolder(path string) (declarations []ast.Decl, err error) {
	names, err := filepath.Glob(filepath.Join(path, "*.go"))
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		declarations = append(declarations, file.Decls...)
	}
	return declarations, err
}

// scheduleGoals gives the constants that directives take.
func scheduleGoals(d ast.Decl) (list []goal) {
	_, names := enumeration(d)
	for _, name := range names {
		if token.IsExported(name) {
			list = append(list, goal{"directives", "schedule." + name, "schedule." + name})
		}
	}
	return list
}

func languageGoals(d ast.Decl) []goal {
	if f, ok := d.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.IsExported() {
		return []goal{{"functions", "lux." + f.Name.Name, "lux." + f.Name.Name}}
	}
	return nil
}

func nodeGoals(d ast.Decl) (list []goal) {
	if f, ok := d.(*ast.FuncDecl); ok && f.Name.Name == "stmt" && f.Type.Params.NumFields() == 0 {
		name := strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*")
		return []goal{{"statements", name, "ir." + name}}
	}
	typ, names := enumeration(d)
	group := map[string]string{"Op": "operations", "LoopKind": "loops", "Memory": "memories"}[typ]
	for i, name := range names {
		if group != "" && token.IsExported(name) {
			list = append(list, goal{group, name, fmt.Sprintf("ir.%s(%d)", typ, i)})
		}
	}
	return list
}

// enumeration gives the type and the names of constants that count from iota.
func enumeration(d ast.Decl) (typ string, names []string) {
	block, ok := d.(*ast.GenDecl)
	if !ok || block.Tok != token.CONST {
		return "", nil
	}
	first := block.Specs[0].(*ast.ValueSpec)
	if first.Type == nil || types.ExprString(first.Values[0]) != "iota" {
		return "", nil
	}
	for _, spec := range block.Specs {
		names = append(names, spec.(*ast.ValueSpec).Names[0].Name)
	}
	return types.ExprString(first.Type), names
}
