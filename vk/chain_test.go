package vk_test

import (
	"encoding/binary"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/plan"
)

var assembleAdd = sync.OnceValues(func() (*plan.Code, error) {
	module, err := exec.Command("spirv-as", "--target-env", "vulkan1.1", "testdata/add.spvasm", "-o", "-").Output()
	if err != nil {
		return nil, err
	}
	words := make([]uint32, len(module)/4)
	_, err = binary.Decode(module, binary.LittleEndian, words)
	return &plan.Code{Name: "add", SPIRV: words}, err
})

var addOnHost = &plan.Code{Name: "add", Host: func(buffers []unsafe.Pointer, args []byte, _ unsafe.Pointer, begin, end int64, _ bool) error {
	in, out := unsafe.Slice((*uint32)(buffers[0]), end), unsafe.Slice((*uint32)(buffers[1]), end)
	for i := begin; i < end; i++ {
		out[i] = in[i] + binary.LittleEndian.Uint32(args[4:])
	}
	return nil
}}

// chain binds stages that each add the one scalar to n words. Each letter of sides
// is a stage: d on the device, h on the host.
func chain(t testing.TB, n int, sides string) *plan.Binding {
	t.Helper()
	addOnDevice, err := assembleAdd()
	if err != nil {
		t.Fatalf("spirv-as (from spirv-tools): %v", err)
	}
	b := &plan.Binding{
		Slots:    []plan.Slot{{Name: "in", Role: plan.Input}, {Name: "out", Role: plan.Output}},
		ArgBytes: 16,
		WriteArgs: func(block []byte, scalars []uint64) {
			binary.LittleEndian.PutUint64(block, uint64(n)|scalars[0]<<32)
		},
	}
	from, bytes := 0, int64(4*n+15)&^15
	for i, side := range sides {
		to := 1
		if i < len(sides)-1 {
			to, b.Slots = len(b.Slots), append(b.Slots, plan.Slot{Name: "temp", Role: plan.Temp, Bytes: int64(4 * n)})
		}
		task := plan.Task{
			Code: addOnDevice, ArgBytes: 16, Groups: [3]uint32{uint32(n+63) / 64, 1, 1}, Push: []int32{0}, Count: int64(n),
			Uses: []plan.Use{{Slot: from, Bytes: bytes, Read: true}, {Slot: to, Bytes: bytes, Write: true}},
		}
		if side == 'h' {
			task.Code = addOnHost
		}
		from, b.Tasks = to, append(b.Tasks, task)
	}
	return b
}

type words = buffer.Buffer[uint32]

func executor(t testing.TB, device plan.Device) *plan.Executor {
	e := plan.NewExecutor(device)
	t.Cleanup(func() { must(t, e.Close()) })
	return e
}

func run(t testing.TB, e *plan.Executor, b *plan.Binding, in, out *words, addend uint64) error {
	return e.Run(t.Context(), b, []*buffer.Untyped{in.Untyped(), out.Untyped()}, []uint64{addend})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ramp gives n consecutive numbers.
func ramp(first uint32, n int) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = first + uint32(i)
	}
	return values
}

func expect[T buffer.Element](t testing.TB, b *buffer.Buffer[T], want []T) {
	t.Helper()
	got, err := b.Values()
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v… (%v), want %v…", got[:min(len(got), 8)], err, want[:min(len(want), 8)])
	}
}
