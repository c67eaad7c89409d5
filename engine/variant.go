package engine

import (
	"encoding/binary"
	"sync"

	"github.com/lux/lux/plan"
)

// maxBindings is the most that a variant keeps. The oldest makes way for a new one.
const maxBindings = 32

// A Variant is a pipeline compiled for some shapes.
type Variant struct {
	Signature plan.Signature
	Plan      *plan.Plan
	// shaping lists the scalars that are part of a binding's key.
	shaping []int

	mu       sync.Mutex
	bindings map[string]*plan.Binding
	keys     []string // oldest first
}

// NewVariant makes a variant of a plan that accepts the signature's shapes.
func NewVariant(signature plan.Signature, pl *plan.Plan) *Variant {
	return &Variant{Signature: signature, Plan: pl, shaping: pl.Shaping(), bindings: map[string]*plan.Binding{}}
}

// Remembered gives nil if v, which may be nil, has no binding for a call.
func (v *Variant) Remembered(c *Call) *plan.Binding {
	if v == nil {
		return nil
	}
	key := v.appendKey(make([]byte, 0, 256), c)
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.bindings[string(key)]
}

// AppendShapes appends what tells some shapes from all others.
func AppendShapes(key []byte, shapes []plan.Shape) []byte {
	for _, shape := range shapes {
		key = binary.AppendVarint(key, shape.Origin)
		for _, dim := range shape.Dims {
			key = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(key, int64(dim.Min)), int64(dim.Extent)), int64(dim.Stride))
		}
	}
	return key
}

func (v *Variant) appendKey(key []byte, c *Call) []byte {
	key = AppendShapes(key, c.Shapes)
	for _, i := range v.shaping {
		key = binary.AppendUvarint(key, c.Scalars[i])
	}
	return key
}

// Remember keeps b for a call, and returns it, or the binding that another goroutine made first.
func (v *Variant) Remember(c *Call, b *plan.Binding, e *plan.Executor) *plan.Binding {
	key := string(v.appendKey(nil, c))
	v.mu.Lock()
	defer v.mu.Unlock()
	if raced := v.bindings[key]; raced != nil {
		return raced
	}
	if len(v.keys) == maxBindings {
		e.Forget(v.bindings[v.keys[0]])
		delete(v.bindings, v.keys[0])
		v.keys = v.keys[1:]
	}
	v.bindings[key], v.keys = b, append(v.keys, key)
	return b
}

// Forget drops all the bindings.
func (v *Variant) Forget(e *plan.Executor) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, b := range v.bindings {
		e.Forget(b)
	}
	clear(v.bindings)
	v.keys = nil
}

// Bind finds or makes v's binding for a call. One that the device has no room for is a [plan.SizeError].
// Finish, if not nil, sees a new one before it is kept.
func (p *Pipeline) Bind(v *Variant, c *Call, finish func(*plan.Binding)) (*plan.Binding, error) {
	if b := v.Remembered(c); b != nil {
		return b, nil
	}
	b, err := v.Plan.Bind(c.Shapes, c.Scalars)
	if err != nil {
		return nil, err
	}
	if p.Device() != nil && v.Plan.Device != nil {
		if need := b.DeviceBytes(); need > p.memory {
			return nil, plan.SizeError{Err: p.TooLarge(need)}
		}
	}
	if finish != nil {
		finish(b)
	}
	return v.Remember(c, b, p.executor), nil
}
