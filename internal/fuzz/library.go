package fuzz

import (
	"reflect"
	"strings"
	"sync"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/schedule"
)

// A shelf has, for each name that a case may use, the things that it can mean.
// Reflection finds methods, but not functions, nor the instances of generic ones.
type shelf map[string][]reflect.Value

var of = reflect.ValueOf

type entries = map[string]reflect.Value

// stock adds entries, with T's name in the place of [T].
func stock[T lux.Scalar](s shelf, list entries) {
	for name, v := range list {
		name = strings.Replace(name, "[T]", "["+goType(buffer.TypeOf[T]())+"]", 1)
		s[name] = append(s[name], v)
	}
}

var library = sync.OnceValue(func() shelf {
	s := shelf{}
	stock[int32](s, entries{
		"lux.NewVar": of(lux.NewVar), "lux.Range": of(lux.Range), "lux.Update": of(lux.Update), "lux.I": of(lux.I), "lux.F": of(lux.F),
		"lux.Vars": of(lux.Vars{}), "lux.Over": of(lux.Over{}),
		"schedule.New": of(schedule.New),
	})
	for _, add := range []func(shelf){
		stockScalar[bool], stockFloat[float32], stockFloat[float64],
		stockInteger[int8], stockInteger[int16], stockInteger[int32], stockInteger[int64],
		stockInteger[uint8], stockInteger[uint16], stockInteger[uint32], stockInteger[uint64],
	} {
		add(s)
	}
	return s
})

func stockScalar[T lux.Scalar](s shelf) {
	stock[T](s, entries{
		"lux.K[T]": of(lux.K[T]), "lux.NewInput[T]": of(lux.NewInput[T]), "lux.NewTable[T]": of(lux.NewTable[T]),
		"lux.NewParam[T]": of(lux.NewParam[T]), "lux.NewParamArray[T]": of(lux.NewParamArray[T]),
		"lux.Define": of(lux.Define[T]), "lux.Select": of(lux.Select[T]), "lux.Mux": of(lux.Mux[T]),
		"lux.RepeatEdge": of(lux.RepeatEdge[T]), "lux.Constant": of(lux.Constant[T]), "lux.Wrap": of(lux.Wrap[T]),
		"lux.Mirror": of(lux.Mirror[T]), "lux.MirrorInterior": of(lux.MirrorInterior[T]),
	})
	for _, cast := range []reflect.Value{
		of(lux.Cast[T, bool]), of(lux.Cast[T, float32]), of(lux.Cast[T, float64]),
		of(lux.Cast[T, int8]), of(lux.Cast[T, int16]), of(lux.Cast[T, int32]), of(lux.Cast[T, int64]),
		of(lux.Cast[T, uint8]), of(lux.Cast[T, uint16]), of(lux.Cast[T, uint32]), of(lux.Cast[T, uint64]),
	} {
		stock[T](s, entries{"lux.Cast[T]": cast})
	}
}

func stockNumber[T lux.Number](s shelf) {
	stockScalar[T](s)
	stock[T](s, entries{
		"lux.Min": of(lux.Min[T]), "lux.Max": of(lux.Max[T]), "lux.Clamp": of(lux.Clamp[T]), "lux.ClampK": of(lux.ClampK[T]),
		"lux.Abs": of(lux.Abs[T]), "lux.AbsDiff": of(lux.AbsDiff[T]), "lux.ToUnit": of(lux.ToUnit[T]), "lux.FromUnit[T]": of(lux.FromUnit[T]),
		"lux.Sum": of(lux.Sum[T]), "lux.Product": of(lux.Product[T]), "lux.Minimum": of(lux.Minimum[T]), "lux.Maximum": of(lux.Maximum[T]),
		"lux.Reduction": of(lux.Reduction[T]),
	})
	for _, cast := range []reflect.Value{
		of(lux.Reinterpret[T, float32]), of(lux.Reinterpret[T, float64]),
		of(lux.Reinterpret[T, int8]), of(lux.Reinterpret[T, int16]), of(lux.Reinterpret[T, int32]), of(lux.Reinterpret[T, int64]),
		of(lux.Reinterpret[T, uint8]), of(lux.Reinterpret[T, uint16]), of(lux.Reinterpret[T, uint32]), of(lux.Reinterpret[T, uint64]),
	} {
		stock[T](s, entries{"lux.Reinterpret[T]": cast})
	}
}

func stockInteger[T lux.Integer](s shelf) {
	stockNumber[T](s)
	stock[T](s, entries{"lux.Average": of(lux.Average[T])})
	for _, cast := range []reflect.Value{
		of(lux.SaturatingCast[T, int8]), of(lux.SaturatingCast[T, int16]), of(lux.SaturatingCast[T, int32]), of(lux.SaturatingCast[T, int64]),
		of(lux.SaturatingCast[T, uint8]), of(lux.SaturatingCast[T, uint16]), of(lux.SaturatingCast[T, uint32]), of(lux.SaturatingCast[T, uint64]),
	} {
		stock[T](s, entries{"lux.SaturatingCast[T]": cast})
	}
}

func stockFloat[T lux.Float](s shelf) {
	stockNumber[T](s)
	stock[T](s, entries{
		"fuzz.NaN[T]": of(NaN[T]), "fuzz.Inf[T]": of(Inf[T]), "fuzz.Normal": of(Normal[T]), "fuzz.Ordinary": of(Ordinary[T]),
		"lux.Lerp": of(lux.Lerp[T]), "lux.Floor": of(lux.Floor[T]), "lux.Ceil": of(lux.Ceil[T]), "lux.Round": of(lux.Round[T]),
		"lux.Trunc": of(lux.Trunc[T]), "lux.Sqrt": of(lux.Sqrt[T]), "lux.Exp": of(lux.Exp[T]), "lux.Log": of(lux.Log[T]), "lux.Pow": of(lux.Pow[T]),
	})
}
