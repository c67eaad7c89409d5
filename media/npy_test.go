package media

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/lux/lux/buffer"
	"github.com/lux/lux/internal/fixtures"
	"github.com/lux/lux/ir"
)

func npyFile(code string, fortran bool, shape, data string) []byte {
	order := map[bool]string{false: "False", true: "True"}[fortran]
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", code, order, shape)
	return fmt.Appendf(nil, "%s\x01\x00%c\x00%s%s", npyMagic, len(header), header, data)
}

func TestNPYLayouts(t *testing.T) {
	for _, c := range []struct {
		file []byte
		want *buffer.Untyped
	}{
		{npyFile("|u1", false, "(2, 3)", "abcdef"), wrap([]uint8("abcdef"), 3, 2)},
		{npyFile("|u1", true, "(2, 3)", "adbecf"), wrap([]uint8("abcdef"), 3, 2)},
		{npyFile("|u1", true, "(2, 3, 2)", "agciekbhdjfl"), wrap([]uint8("abcdefghijkl"), 2, 3, 2)},
		{npyFile(">i2", true, "(2, 2)", "\x00\x01\x00\x03\x00\x02\xff\xfe"), wrap([]int16{1, 2, 3, -2}, 2, 2)},
		{npyFile(">f4", false, "()", "\x3f\xc0\x00\x00"), buffer.Scalar[float32](1.5).Untyped()},
		{[]byte(npyMagic + "\x03\x00\x34\x00\x00\x00" + `{"shape":(1L,2L),"fortran_order":False,"descr":"u1"}ab`), wrap([]uint8("ab"), 2, 1)},
		{npyFile("|b1", false, "(3,)", "\x00\x01\x02"), wrap([]bool{false, true, true})},
	} {
		f := load(t, save(t, c.file))
		equal(t, KindArray, f.Kind)
		sameBuffer(t, c.want, f.Buffer)
	}
}

func TestNPYRoundTripsEveryTypeAndRank(t *testing.T) {
	for _, elem := range npyTypes {
		for _, extents := range [][]int{{}, {5}, {3, 2}, {2, 1, 3, 2}} {
			data := buffer.Must(buffer.HostBytes(12 * elem.Bytes()))
			for i := range data {
				data[i] = byte(i % 3 % 2)
			}
			want := buffer.Must(array{elem, extents, data}.buffer())
			sameBuffer(t, want, load(t, written(t, "a.NPY", want, WriteOptions{})).Buffer)
		}
	}
}

func TestNPYIsWrittenAsNumPyWritesIt(t *testing.T) {
	path := fixtures.Path(t, "workloads/rgb_u8.npy")
	equal(t, contents(t, path), contents(t, written(t, "a.npy", load(t, path).Buffer, WriteOptions{})))
}

func TestNPYHasNoBFloat16(t *testing.T) {
	buf := buffer.Must(buffer.NewUntyped(ir.BFloat16, buffer.Options{}, 2))
	refused(t, Write(filepath.Join(t.TempDir(), "a.npy"), buf, WriteOptions{}), "a.npy", "no bfloat16")
}
