package flat

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lux/lux/ir"
)

func TestEveryStatementIsListed(t *testing.T) {
	var declared, listed []string
	files, _ := filepath.Glob("../../ir/*.go")
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv != nil && f.Name.Name == "stmt" && f.Type.Params.NumFields() == 0 {
				declared = append(declared, types.ExprString(f.Recv.List[0].Type))
			}
		}
	}
	for _, s := range statements {
		listed = append(listed, strings.Replace(reflect.TypeOf(s).String(), "ir.", "", 1))
	}
	slices.Sort(declared)
	slices.Sort(listed)
	if diff := cmp.Diff(declared, listed); diff != "" {
		t.Errorf("package ir's statements (-) are not those listed (+):\n%s", diff)
	}
}

// fill sets every field that v reaches within some depth, exported or not.
func fill(v reflect.Value, r *rand.Rand, depth int) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(int64(r.Uint64()) >> r.IntN(64))
	case v.CanUint():
		v.SetUint(r.Uint64() >> r.IntN(64))
	case v.CanFloat():
		v.SetFloat(r.NormFloat64())
	case kind == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case kind == reflect.String:
		v.SetString(strings.Repeat("é", r.IntN(4)))
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, r, depth)
		}
	case depth == 0:
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), r, depth-1)
	case kind == reflect.Interface:
		s := reflect.New(reflect.TypeOf(statements[r.IntN(len(statements))])).Elem()
		fill(s, r, depth-1)
		v.Set(s)
	case kind == reflect.Slice, kind == reflect.Array:
		if n := r.IntN(3); kind == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			fill(v.Index(i), r, depth-1)
		}
	}
}

//nolint:unused // fill sets the fields
type sample struct {
	Body   ir.Stmt
	bytes  []byte
	pair   [2]int
	weight float64
}

func random(seed uint64) *sample {
	s := new(sample)
	fill(reflect.ValueOf(s).Elem(), rand.New(rand.NewPCG(seed, 1)), 4)
	return s
}

func TestEveryFieldSurvives(t *testing.T) {
	var f Format
	for seed := range uint64(300) {
		var got sample
		if err := f.Decode(f.Append(nil, random(seed), nil), &got); err != nil || !reflect.DeepEqual(&got, random(seed)) {
			t.Fatalf("seed %d, a %T, comes back changed: %v", seed, got.Body, err)
		}
	}
}

func TestWhatIsSharedStaysShared(t *testing.T) {
	in := ir.NewFunc("in", ir.Uint8, 1, ir.Pos{File: "a/b.go", Line: 3})
	e := in.Dims[0].Extent.Expr()
	for range 100 {
		e = ir.New(ir.OpAdd, e, e)
	}
	var f Format
	var got *ir.Expr
	data := f.Append(nil, &e, strings.ToUpper)
	if err := f.Decode(data, &got); err != nil {
		t.Fatal(err)
	}
	for got.Op == ir.OpAdd && got.Args[0] == got.Args[1] {
		got = got.Args[0]
	}
	if got.Op != ir.OpVar || got != got.Var.Owner.Dims[0].Extent.Expr() || got.Var.Owner.Pos != (ir.Pos{File: "A/B.GO", Line: 3}) {
		t.Errorf("the innermost operand is %#v", got)
	}
}

func TestAMapHasNoLayout(t *testing.T) {
	type holder struct{ Table map[int]int }
	if _, err := new(Format).Layout(reflect.TypeFor[[]*holder]()); err == nil {
		t.Error("a map was let through")
	}
	if _, err := (&Format{Omit: []string{"flat.holder.Table"}}).Layout(reflect.TypeFor[holder]()); err != nil {
		t.Error(err)
	}
}

func TestNoFuncIsLeftOutOfAKeyUnasked(t *testing.T) {
	type holder struct{ Rule func() }
	if _, err := (&Format{OneWay: true}).Layout(reflect.TypeFor[holder]()); err == nil {
		t.Error("a func was let through")
	}
	if _, err := (&Format{OneWay: true, Omit: []string{"flat.holder.Rule"}}).Layout(reflect.TypeFor[holder]()); err != nil {
		t.Error(err)
	}
}

func FuzzDecode(f *testing.F) {
	var format Format
	for seed := range uint64(8) {
		data := format.Append(nil, random(seed), nil)
		for at := 0; at < len(data); at += 1 + len(data)/16 {
			f.Add(data[:at])
			f.Add(slices.Concat(data[:at], []byte{^data[at]}, data[at+1:]))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second sample
		if format.Decode(data, &first) != nil {
			return
		}
		again := format.Append(nil, &first, nil)
		if err := format.Decode(again, &second); err != nil || !bytes.Equal(again, format.Append(nil, &second, nil)) {
			t.Errorf("what was decoded does not survive: %v", err)
		}
	})
}
