package stored

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"reflect"

	"github.com/lux/lux/internal/flat"
)

// Version is that of the format. It changes whenever the fields of a plan do, or what they mean.
const Version = 1

var (
	// ErrDamaged is the decoding of bytes that are not what Encode returned.
	ErrDamaged = errors.New("the stored plan is damaged")
	// ErrVersion is the decoding of what another version of lux encoded.
	ErrVersion = errors.New("the stored plan is from another version of lux")
)

// The bytes are the magic, the Version, a hash of the type's layout, the value, and a hash of all those.
const (
	magic       = "luxplan\x00"
	layoutBytes = 8
	headerBytes = len(magic) + 4 + layoutBytes
)

// format leaves out what only a compiler reads.
var format = &flat.Format{Omit: []string{"ir.Kernel.Body", "ir.KernelBuffer.Streamed", "ir.Func.Stages", "ir.Func.Loose", "ir.Expr.depth"}}

// Options says how to encode.
type Options struct {
	// BaseNames drops the folders from source positions, so that the bytes are the same in any checkout.
	BaseNames bool
}

func header[T any]() ([]byte, error) {
	layout, err := format.Layout(reflect.TypeFor[T]())
	sum := sha256.Sum256([]byte(layout))
	return append(binary.LittleEndian.AppendUint32([]byte(magic), Version), sum[:layoutBytes]...), err
}

// Encode gives the bytes of a [Plan], or of a struct of plans, IR and plain data with no maps. What its
// parts share, they will share again. Funcs lose their definitions, kernels their bodies, and Routines
// their code. The same value gives the same bytes on every machine.
func Encode[T any](v *T, opts Options) ([]byte, error) {
	data, err := header[T]()
	if err != nil {
		return nil, err
	}
	var file func(string) string
	if opts.BaseNames {
		file = path.Base // Go reports its files with slashes on every system
	}
	data = format.Append(data, v, file)
	sum := sha256.Sum256(data)
	return append(data, sum[:]...), nil
}

// Decode is the reverse of [Encode]. It finds damage, but not forgery: a plan is a program, to be taken only from a trusted place.
func Decode[T any](data []byte) (*T, error) {
	want, err := header[T]()
	if err != nil {
		return nil, err
	}
	end := len(data) - sha256.Size
	if end < headerBytes || !bytes.HasPrefix(data, []byte(magic)) || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil, ErrDamaged
	}
	if version := binary.LittleEndian.Uint32(data[len(magic):]); version != Version {
		return nil, fmt.Errorf("%w: its format is %d, not %d", ErrVersion, version, Version)
	}
	if !bytes.HasPrefix(data, want) {
		return nil, fmt.Errorf("%w: its fields differ", ErrVersion)
	}
	v := new(T)
	if err := format.Decode(data[headerBytes:end], v); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return v, nil
}
