package fuzz

import (
	"fmt"
	"go/ast"
	goconstant "go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"strings"
)

// A script runs the little of Go that cases are written in: short variable
// declarations, calls, slice literals and constants.
type script struct {
	vars map[string]reflect.Value
	// called holds the functions and methods that were used, as lux.Min or Stage.Split.
	called map[string]bool
}

// A scriptError means that Go would not compile the source either.
type scriptError struct{ error }

func failAt(e ast.Expr, format string, args ...any) {
	panic(scriptError{fmt.Errorf("%s: %s", types.ExprString(e), fmt.Sprintf(format, args...))})
}

// runScript runs source. A panic in what it calls goes on to the caller.
func runScript(source string) (s *script, err error) {
	parsed, err := parser.ParseExpr("func() {\n" + source + "}")
	if err != nil {
		return nil, err
	}
	defer func() {
		switch p := recover().(type) {
		case nil:
		case scriptError:
			err = p
		default:
			panic(p)
		}
	}()
	s = &script{map[string]reflect.Value{}, map[string]bool{}}
	for _, statement := range parsed.(*ast.FuncLit).Body.List {
		s.run(statement)
	}
	return s, nil
}

func (s *script) run(statement ast.Stmt) {
	switch st := statement.(type) {
	case *ast.ExprStmt:
		s.results(st.X)
	case *ast.AssignStmt:
		results := s.results(st.Rhs[0])
		if len(results) != len(st.Lhs) {
			failAt(st.Rhs[0], "it has %d results", len(results))
		}
		for i, name := range st.Lhs {
			s.vars[types.ExprString(name)] = results[i]
		}
	default:
		panic(scriptError{fmt.Errorf("there is no %T in a case", st)})
	}
}

func (s *script) results(e ast.Expr) []reflect.Value {
	if call, ok := e.(*ast.CallExpr); ok {
		return s.call(call)
	}
	return []reflect.Value{s.eval(e).value}
}

// An operand is a value, or else a constant that has no type yet.
type operand struct {
	value   reflect.Value
	untyped goconstant.Value
}

func (s *script) eval(e ast.Expr) operand {
	switch e := e.(type) {
	case *ast.BasicLit:
		return operand{untyped: goconstant.MakeFromLiteral(e.Value, e.Kind, 0)}
	case *ast.UnaryExpr:
		if k := s.eval(e.X).untyped; k != nil {
			return operand{untyped: goconstant.UnaryOp(e.Op, k, 0)}
		}
	case *ast.Ident:
		if e.Name == "true" || e.Name == "false" {
			return operand{untyped: goconstant.MakeBool(e.Name == "true")}
		}
		if v, ok := s.vars[e.Name]; ok {
			return operand{value: v}
		}
	case *ast.SelectorExpr, *ast.IndexExpr:
		if element, ok := s.element(e); ok {
			return operand{value: element}
		}
		if name := types.ExprString(e); len(library()[name]) == 1 {
			s.called[name] = true
			return operand{value: library()[name][0]}
		}
	case *ast.CompositeLit:
		return operand{value: s.slice(e)}
	case *ast.CallExpr:
		if results := s.call(e); len(results) == 1 {
			return operand{value: results[0]}
		}
	}
	failAt(e, "it is not a value")
	return operand{}
}

// element gives what e picks, if it indexes a variable by a constant.
func (s *script) element(e ast.Expr) (reflect.Value, bool) {
	index, ok := e.(*ast.IndexExpr)
	if !ok || s.vars[types.ExprString(index.X)].Kind() != reflect.Slice {
		return reflect.Value{}, false
	}
	i, _ := goconstant.Int64Val(s.eval(index.Index).untyped)
	return s.vars[types.ExprString(index.X)].Index(int(i)), true
}

func (s *script) slice(e *ast.CompositeLit) reflect.Value {
	list := s.eval(e.Type).value
	for _, element := range e.Elts {
		v, ok := s.eval(element).to(list.Type().Elem())
		if !ok {
			failAt(element, "it does not belong in a %v", list.Type())
		}
		list = reflect.Append(list, v)
	}
	return list
}

func (s *script) call(e *ast.CallExpr) []reflect.Value {
	candidates := s.functions(e.Fun)
	var operands []operand
	for _, arg := range e.Args {
		operands = append(operands, s.eval(arg))
	}
	for _, f := range candidates {
		if args, ok := arguments(f.Type(), operands); ok {
			return f.Call(args)
		}
	}
	failAt(e.Fun, "none of its %d forms takes these arguments", len(candidates))
	return nil
}

// functions lists what e may mean: a method, or the instances of a function.
func (s *script) functions(e ast.Expr) []reflect.Value {
	selector, ok := e.(*ast.SelectorExpr)
	if !ok || isPackage(selector.X) {
		name := types.ExprString(e)
		s.called[withoutTypes(name)] = true
		return library()[name]
	}
	receiver := s.eval(selector.X).value
	if !receiver.IsValid() {
		failAt(e, "a constant has no methods")
	}
	method := receiver.MethodByName(selector.Sel.Name)
	if !method.IsValid() {
		failAt(e, "a %v has no such method", receiver.Type())
	}
	s.called[methodName(receiver.Type(), selector.Sel.Name)] = true
	return []reflect.Value{method}
}

func isPackage(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return ok && (id.Name == "lux" || id.Name == "schedule" || id.Name == "fuzz")
}

func withoutTypes(name string) string {
	name, _, _ = strings.Cut(name, "[")
	return name
}

func methodName(receiver reflect.Type, method string) string {
	if receiver.Kind() == reflect.Pointer {
		receiver = receiver.Elem()
	}
	return withoutTypes(receiver.Name()) + "." + method
}

func arguments(f reflect.Type, operands []operand) (args []reflect.Value, ok bool) {
	plain := f.NumIn()
	if f.IsVariadic() {
		plain--
	}
	if len(operands) < plain || len(operands) > plain && !f.IsVariadic() {
		return nil, false
	}
	for i, o := range operands {
		t := f.In(min(i, plain))
		if i >= plain {
			t = t.Elem()
		}
		arg, ok := o.to(t)
		if !ok {
			return nil, false
		}
		args = append(args, arg)
	}
	return args, true
}

// to gives o as a t, if Go would.
func (o operand) to(t reflect.Type) (v reflect.Value, ok bool) {
	k := o.untyped
	if k == nil {
		return o.value, o.value.Type().AssignableTo(t)
	}
	switch v = reflect.New(t).Elem(); {
	case k.Kind() == goconstant.Bool && t.Kind() == reflect.Bool:
		v.SetBool(goconstant.BoolVal(k))
	case k.Kind() == goconstant.String && t.Kind() == reflect.String:
		v.SetString(goconstant.StringVal(k))
	case k.Kind() == goconstant.Int && v.CanInt():
		n, exact := goconstant.Int64Val(k)
		v.SetInt(n)
		return v, exact && v.Int() == n
	case k.Kind() == goconstant.Int && v.CanUint():
		n, exact := goconstant.Uint64Val(k)
		v.SetUint(n)
		return v, exact && v.Uint() == n && goconstant.Compare(k, token.GEQ, goconstant.MakeInt64(0))
	case (k.Kind() == goconstant.Int || k.Kind() == goconstant.Float) && v.CanFloat():
		f, _ := goconstant.Float64Val(k)
		v.SetFloat(f)
	default:
		return v, false
	}
	return v, true
}
