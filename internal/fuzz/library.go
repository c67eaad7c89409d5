package fuzz

import (
	"reflect"
	"strings"
	"sync"

	"github.com/lux/lux"
	"github.com/lux/lux/buffer"
	"github.com/lux/lux/ir"
	"github.com/lux/lux/schedule"
)

// A shelf has, for each name that a case may use, the things that it can mean.
// Reflection finds methods, but not functions, nor the instances of generic ones.
type shelf map[string][]reflect.Value

var of = reflect.ValueOf

type entries = map[string]reflect.Value

// stock adds entries, with t's name in the place of [T].
func (s shelf) stock(t ir.Type, list entries) {
	for name, v := range list {
		name = strings.Replace(name, "[T]", "["+goType(t)+"]", 1)
		s[name] = append(s[name], v)
	}
}

var library = sync.OnceValue(func() shelf {
	s := shelf{}
	s.stock(ir.Int32, entries{
		"lux.NewVar": of(lux.NewVar), "lux.Range": of(lux.Range), "lux.Update": of(lux.Update), "lux.I": of(lux.I), "lux.F": of(lux.F),
		"lux.Vars": of(lux.Vars{}), "lux.Over": of(lux.Over{}), "lux.PromiseClamped": of(lux.PromiseClamped[int32]),
		"lux.Around": of(lux.Around), "lux.Only": of(lux.Only), "lux.NewHandle[int]": of(lux.NewHandle[int]),
		"lux.WideningAdd[uint16]": of(lux.WideningAdd[uint16, uint8, uint8]), "lux.WideningAdd[int64]": of(lux.WideningAdd[int64, uint32, int32]),
		"lux.WideningSub[int16]": of(lux.WideningSub[int16, uint8, uint8]), "lux.WideningMul[int32]": of(lux.WideningMul[int32, int16, uint8]),
		"lux.Likely": of(lux.Likely), "lux.UnsafePromiseClamped": of(lux.UnsafePromiseClamped), "schedule.New": of(schedule.New),
		"schedule.Guard": of(schedule.Guard), "schedule.ShiftInwards": of(schedule.ShiftInwards), "schedule.RoundUp": of(schedule.RoundUp),
		"schedule.Predicate": of(schedule.Predicate), "schedule.Register": of(schedule.Register), "schedule.Stack": of(schedule.Stack), "schedule.Heap": of(schedule.Heap),
		"schedule.Shared": of(schedule.Shared), "schedule.Texture": of(schedule.Texture),
	})
	for _, add := range []func(shelf){
		stockScalar[bool], stockFloat[float32], stockFloat[float64], stockReal[lux.Float16], stockReal[lux.BFloat16],
		stockInteger[int8], stockInteger[int16], stockInteger[int32], stockInteger[int64],
		stockInteger[uint8], stockInteger[uint16], stockInteger[uint32], stockInteger[uint64],
	} {
		add(s)
	}
	return s
})

func stockScalar[T lux.Scalar](s shelf) {
	s.stock(buffer.TypeOf[T](), entries{
		"lux.K[T]": of(lux.K[T]), "lux.NewInput[T]": of(lux.NewInput[T]), "lux.NewTable[T]": of(lux.NewTable[T]),
		"lux.NewParam[T]": of(lux.NewParam[T]), "lux.NewParamArray[T]": of(lux.NewParamArray[T]),
		"lux.Define": of(lux.Define[T]), "lux.Select": of(lux.Select[T]), "lux.Mux": of(lux.Mux[T]), "lux.Strict": of(lux.Strict[T]),
		"lux.RepeatEdge": of(lux.RepeatEdge[T]), "lux.Constant": of(lux.Constant[T]), "lux.Wrap": of(lux.Wrap[T]),
		"lux.Mirror": of(lux.Mirror[T]), "lux.MirrorInterior": of(lux.MirrorInterior[T]),
		"lux.If": of(lux.If[T]), "lux.Undefined[T]": of(lux.Undefined[T]), "lux.Require": of(lux.Require[T]), "lux.Print": of(lux.Print[T]), "lux.PrintWhen": of(lux.PrintWhen[T]),
		"lux.Reads": of(lux.Reads[T]), "lux.Extern": of(lux.Extern[T]), "lux.Extern2": of(lux.Extern2[T, int32]), "lux.Inspect": of(lux.Inspect[T]),
		"fuzz.Neighbour": of(Neighbour[T]), "fuzz.Neighbours": of(Neighbours[T]), "fuzz.Look[T]": of(Look[T]),
	})
	for _, cast := range []reflect.Value{
		of(lux.Cast[T, bool]), of(lux.Cast[T, float32]), of(lux.Cast[T, float64]), of(lux.Cast[T, lux.Float16]), of(lux.Cast[T, lux.BFloat16]),
		of(lux.Cast[T, int8]), of(lux.Cast[T, int16]), of(lux.Cast[T, int32]), of(lux.Cast[T, int64]),
		of(lux.Cast[T, uint8]), of(lux.Cast[T, uint16]), of(lux.Cast[T, uint32]), of(lux.Cast[T, uint64]),
	} {
		s.stock(buffer.TypeOf[T](), entries{"lux.Cast[T]": cast})
	}
}

func stockOrdered[T lux.Number | lux.Half](s shelf) {
	stockScalar[T](s)
	s.stock(buffer.TypeOf[T](), entries{
		"lux.Min": of(lux.Min[T]), "lux.Max": of(lux.Max[T]), "lux.Clamp": of(lux.Clamp[T]), "lux.ClampK": of(lux.ClampK[T]),
		"lux.Abs": of(lux.Abs[T]), "lux.AbsDiff": of(lux.AbsDiff[T]), "lux.Random[T]": of(lux.Random[T]),
		"lux.ToUnit": of(lux.ToUnit[T]), "lux.FromUnit[T]": of(lux.FromUnit[T]),
	})
	stockCasts[T, int8](s)
	stockCasts[T, int16](s)
	stockCasts[T, int32](s)
	stockCasts[T, int64](s)
	stockCasts[T, uint8](s)
	stockCasts[T, uint16](s)
	stockCasts[T, uint32](s)
	stockCasts[T, uint64](s)
	stockCasts[T, float32](s)
	stockCasts[T, float64](s)
}

func stockCasts[T lux.Number | lux.Half, From lux.Number](s shelf) {
	s.stock(buffer.TypeOf[T](), entries{"lux.Reinterpret[T]": of(lux.Reinterpret[T, From]), "lux.SaturatingCast[T]": of(lux.SaturatingCast[T, From])})
}

func stockReductions[T lux.Number](s shelf) {
	s.stock(buffer.TypeOf[T](), entries{
		"lux.Sum": of(lux.Sum[T]), "lux.Product": of(lux.Product[T]), "lux.Minimum": of(lux.Minimum[T]), "lux.Maximum": of(lux.Maximum[T]),
		"lux.ArgMin": of(lux.ArgMin[T]), "lux.ArgMax": of(lux.ArgMax[T]), "lux.RunningSum": of(lux.RunningSum[T]), "lux.Reduction": of(lux.Reduction[T]),
	})
}

func stockInteger[T lux.Integer](s shelf) {
	stockOrdered[T](s)
	stockReductions[T](s)
	s.stock(buffer.TypeOf[T](), entries{
		"lux.PopCount": of(lux.PopCount[T]), "lux.LeadingZeros": of(lux.LeadingZeros[T]), "lux.TrailingZeros": of(lux.TrailingZeros[T]),
		"lux.Quo": of(lux.Quo[T]), "lux.Rem": of(lux.Rem[T]), "lux.SaturatingAdd": of(lux.SaturatingAdd[T]), "lux.SaturatingSub": of(lux.SaturatingSub[T]),
		"lux.Average": of(lux.Average[T]), "lux.HalvingAdd": of(lux.HalvingAdd[T]), "lux.HalvingSub": of(lux.HalvingSub[T]),
		"lux.RoundingHalvingSub": of(lux.RoundingHalvingSub[T]), "lux.RoundingShr": of(lux.RoundingShr[T]), "lux.RoundingShl": of(lux.RoundingShl[T]),
		"lux.MulShr": of(lux.MulShr[T]), "lux.RoundingMulShr": of(lux.RoundingMulShr[T]), "lux.LerpFixed": of(lux.LerpFixed[T, uint8]),
	})
}

func stockReal[T lux.Float | lux.Half](s shelf) {
	stockOrdered[T](s)
	s.stock(buffer.TypeOf[T](), entries{
		"fuzz.Normal": of(Normal[T]), "fuzz.Ordinary": of(Ordinary[T]), "lux.Nearest[T]": of(lux.Nearest[T]),
		"lux.Floor": of(lux.Floor[T]), "lux.Ceil": of(lux.Ceil[T]), "lux.Round": of(lux.Round[T]), "lux.Trunc": of(lux.Trunc[T]),
		"lux.IsNaN": of(lux.IsNaN[T]), "lux.IsInf": of(lux.IsInf[T]), "lux.IsFinite": of(lux.IsFinite[T]),
		"lux.Lerp": of(lux.Lerp[T]), "lux.Sqrt": of(lux.Sqrt[T]), "lux.Exp": of(lux.Exp[T]),
	})
}

func stockFloat[T lux.Float](s shelf) {
	stockReal[T](s)
	stockReductions[T](s)
	s.stock(buffer.TypeOf[T](), entries{
		"fuzz.NaN[T]": of(NaN[T]), "fuzz.Inf[T]": of(Inf[T]),
		"lux.Log": of(lux.Log[T]), "lux.Pow": of(lux.Pow[T]), "lux.Erf": of(lux.Erf[T]), "lux.Hypot": of(lux.Hypot[T]), "lux.Atan2": of(lux.Atan2[T]),
		"lux.Sin": of(lux.Sin[T]), "lux.Cos": of(lux.Cos[T]), "lux.Tan": of(lux.Tan[T]),
		"lux.Asin": of(lux.Asin[T]), "lux.Acos": of(lux.Acos[T]), "lux.Atan": of(lux.Atan[T]),
		"lux.Sinh": of(lux.Sinh[T]), "lux.Cosh": of(lux.Cosh[T]), "lux.Tanh": of(lux.Tanh[T]),
		"lux.Asinh": of(lux.Asinh[T]), "lux.Acosh": of(lux.Acosh[T]), "lux.Atanh": of(lux.Atanh[T]),
		"lux.FastExp": of(lux.FastExp[T]), "lux.FastLog": of(lux.FastLog[T]), "lux.FastPow": of(lux.FastPow[T]),
		"lux.FastSin": of(lux.FastSin[T]), "lux.FastCos": of(lux.FastCos[T]),
		"lux.FastInverse": of(lux.FastInverse[T]), "lux.FastInverseSqrt": of(lux.FastInverseSqrt[T]),
	})
}
