package plan

import (
	"context"
	"encoding/binary"
	"time"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/buffer/strided"
)

// A kernel is a task's work on either side, with one word in each of its Uses.
type kernel func(words []*uint64, scalar uint64) error

// A fakeDevice runs kernels in Go. As on a discrete card, the host reaches its
// memory only through a batch's transfers.
type fakeDevice struct {
	Device  // nil: the tests' buffers are all wrapped, so nothing else is called
	kernels map[*Code]kernel
}

type fakeMemory struct{ device, transit []byte }

type nothing struct{}

func (nothing) Free() {}

func (*fakeMemory) Free() {}

func (m *fakeMemory) Write(r strided.Region, src []byte) error {
	copy(m.transit[r.Offset:][:r.Run], src)
	return nil
}

func (m *fakeMemory) Read(dst []byte, r strided.Region) error {
	copy(dst, m.transit[r.Offset:][:r.Run])
	return nil
}

func (*fakeDevice) Admit() error                         { return nil }
func (*fakeDevice) Dismiss()                             {}
func (*fakeDevice) NewShader(*Code, int) (Shader, error) { return nothing{}, nil }

func (d *fakeDevice) Malloc(bytes int) (buffer.Memory, error) { return d.MallocUniform(bytes) }

func (*fakeDevice) MallocStaged(bytes int) (Staged, error) {
	return &fakeMemory{make([]byte, bytes), make([]byte, bytes)}, nil
}

func (*fakeDevice) MallocUniform(bytes int) (Staged, error) {
	memory := make([]byte, bytes)
	return &fakeMemory{memory, memory}, nil
}

func (d *fakeDevice) Record(b Batch) (Recording, error) { return fakeRecording{d: d, batch: b}, nil }

type fakeRecording struct {
	nothing
	d     *fakeDevice
	batch Batch
}

func (fakeRecording) Elapsed() time.Duration { return 0 }

func (r fakeRecording) Run() error {
	for _, t := range r.batch.Uploads {
		copy(t.Memory.(*fakeMemory).device, t.Memory.(*fakeMemory).transit)
	}
	for _, d := range r.batch.Dispatches {
		var words []*uint64
		for _, base := range d.Bases {
			words = append(words, (*uint64)(unsafe.Pointer(&base.Memory.(*fakeMemory).device[base.Offset])))
		}
		if err := r.d.kernels[d.Task.Code](words, Scalars(d.Uniforms.(*fakeMemory).device[d.Task.ArgOffset:], 1)[0]); err != nil {
			return err
		}
	}
	for _, t := range r.batch.Downloads {
		copy(t.Memory.(*fakeMemory).transit, t.Memory.(*fakeMemory).device)
	}
	return nil
}

// The slots with which every rig starts.
const (
	inSlot = iota
	outSlot
)

// A rig builds and runs a Binding whose slots hold one word each.
type rig struct {
	Binding
	device   fakeDevice
	executor *Executor
	kernels  []kernel // by task
}

const rigScalars = 3

func newRig() *rig {
	r := &rig{device: fakeDevice{kernels: map[*Code]kernel{}}}
	r.Slots, r.ArgBytes = []Slot{{Name: "in", Role: Input}, {Name: "out", Role: Output}}, rigScalars*BindingAlign
	r.WriteArgs = func(block []byte, scalars []uint64) {
		for i, bits := range scalars {
			binary.LittleEndian.PutUint64(block[i*BindingAlign:], bits)
		}
	}
	r.executor = NewExecutor(&r.device)
	return r
}

func (r *rig) temp() int {
	r.Slots = append(r.Slots, Slot{Name: "temp", Role: Temp, Bytes: 16})
	return len(r.Slots) - 1
}

// add appends a task that takes one of the scalars, and whose first word is the one that it writes.
func (r *rig) add(lane, scalar int, k kernel, writes int, reads ...int) {
	t := Task{Code: &Code{Name: "task"}, Count: 1, Fork: max(lane-deviceLane, 0), ArgOffset: scalar * BindingAlign, ArgBytes: 16}
	t.Uses = []Use{{Slot: writes, Bytes: 16, Write: true}}
	for _, slot := range reads {
		t.Uses = append(t.Uses, Use{Slot: slot, Bytes: 16, Read: true})
	}
	if lane == deviceLane {
		t.Code.SPIRV, r.device.kernels[t.Code] = []uint32{0}, k
	} else {
		t.Code.Host = func(buffers []unsafe.Pointer, args []byte, _ unsafe.Pointer, _, _ int64, _ bool) error {
			var words []*uint64
			for _, p := range buffers[:len(buffers)-1] { // the last is the alarm
				words = append(words, (*uint64)(p))
			}
			return k(words, Scalars(args, 1)[0])
		}
	}
	r.Tasks, r.kernels = append(r.Tasks, t), append(r.kernels, k)
}

func (r *rig) run(ctx context.Context, in uint64, scalars ...uint64) (uint64, error) {
	out := make([]uint64, 1)
	buffers := []*buffer.Untyped{buffer.Must(buffer.Wrap([]uint64{in})).Untyped(), buffer.Must(buffer.Wrap(out)).Untyped()}
	err := r.executor.Run(ctx, &r.Binding, buffers, scalars)
	return out[0], err
}
