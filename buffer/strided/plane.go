package strided

import "unsafe"

// A word is a short run, moved with one load and one store. Arrays of bytes need no alignment.
type word interface {
	[1]byte | [2]byte | [3]byte | [4]byte | [8]byte | [16]byte
}

// copyPlane copies the runs along two steps.
func copyPlane(dst, src []byte, to, from, run int, a, b Step) {
	checkPlane(dst, to, run, (a.Extent-1)*a.Dst, (b.Extent-1)*b.Dst)
	checkPlane(src, from, run, (a.Extent-1)*a.Src, (b.Extent-1)*b.Src)
	d, s := unsafe.Pointer(&dst[to]), unsafe.Pointer(&src[from])
	switch run {
	case 1:
		copyWords[[1]byte](d, s, a, b)
	case 2:
		copyWords[[2]byte](d, s, a, b)
	case 3:
		copyWords[[3]byte](d, s, a, b)
	case 4:
		copyWords[[4]byte](d, s, a, b)
	case 8:
		copyWords[[8]byte](d, s, a, b)
	case 16:
		copyWords[[16]byte](d, s, a, b)
	default:
		for j := range b.Extent {
			for i := range a.Extent {
				copy(dst[to+i*a.Dst+j*b.Dst:][:run], src[from+i*a.Src+j*b.Src:])
			}
		}
	}
}

// checkPlane makes Go's bounds check once for a whole plane.
func checkPlane(memory []byte, first, run, reachA, reachB int) {
	_ = memory[first+min(reachA, 0)+min(reachB, 0)]
	_ = memory[first+max(reachA, 0)+max(reachB, 0)+run-1]
}

// tileLength and tileWidth size a tile of a transposing copy, so that the cache
// lines it touches stay in the first-level cache.
const (
	tileLength = 256
	tileWidth  = 64
)

func copyWords[W word](dst, src unsafe.Pointer, a, b Step) {
	length := a.Extent
	if b.Extent > 1 && abs(b.Src) < abs(a.Src) {
		length = tileLength
	}
	if a.Extent < 8 && b.Extent > a.Extent {
		a, b, length = b, a, tileLength
	}
	for j0 := 0; j0 < b.Extent; j0 += tileWidth {
		for i := 0; i < a.Extent; i += length {
			for j := j0; j < min(j0+tileWidth, b.Extent); j++ {
				copyLine[W](unsafe.Add(dst, i*a.Dst+j*b.Dst), unsafe.Add(src, i*a.Src+j*b.Src),
					min(length, a.Extent-i), a.Dst, a.Src)
			}
		}
	}
}

func copyLine[W word](dst, src unsafe.Pointer, n, dstStride, srcStride int) {
	// The last word is left to the second loop, so that no pointer passes the end.
	for ; n > 4; n -= 4 {
		*(*W)(dst) = *(*W)(src)
		*(*W)(unsafe.Add(dst, dstStride)) = *(*W)(unsafe.Add(src, srcStride))
		dst, src = unsafe.Add(dst, 2*dstStride), unsafe.Add(src, 2*srcStride)
		*(*W)(dst) = *(*W)(src)
		*(*W)(unsafe.Add(dst, dstStride)) = *(*W)(unsafe.Add(src, srcStride))
		dst, src = unsafe.Add(dst, 2*dstStride), unsafe.Add(src, 2*srcStride)
	}
	for i := range n {
		*(*W)(unsafe.Add(dst, i*dstStride)) = *(*W)(unsafe.Add(src, i*srcStride))
	}
}
