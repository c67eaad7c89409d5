package strided

import "unsafe"

// A word is a short run, moved with one load and one store. It need not be aligned.
type word interface {
	uint8 | uint16 | [3]byte | uint32 | uint64 | [16]byte
}

// A lineCopier copies n words.
type lineCopier func(dst, src unsafe.Pointer, n, dstStride, srcStride int)

// copyPlane copies the runs along two steps.
func copyPlane(dst, src []byte, to, from, run int, a, b Step) {
	checkPlane(dst, to, run, (a.Extent-1)*a.Dst, (b.Extent-1)*b.Dst)
	checkPlane(src, from, run, (a.Extent-1)*a.Src, (b.Extent-1)*b.Src)
	d, s := unsafe.Pointer(&dst[to]), unsafe.Pointer(&src[from])
	switch run {
	case 1:
		copyTiles(d, s, a, b, gatherLine[uint8])
	case 2:
		copyTiles(d, s, a, b, gatherLine[uint16])
	case 3:
		copyTiles(d, s, a, b, copyLine[[3]byte])
	case 4:
		copyTiles(d, s, a, b, gatherLine[uint32])
	case 8:
		copyTiles(d, s, a, b, copyLine[uint64])
	case 16:
		copyTiles(d, s, a, b, copyLine[[16]byte])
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

func copyTiles(dst, src unsafe.Pointer, a, b Step, line lineCopier) {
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
				line(unsafe.Add(dst, i*a.Dst+j*b.Dst), unsafe.Add(src, i*a.Src+j*b.Src),
					min(length, a.Extent-i), a.Dst, a.Src)
			}
		}
	}
}

// gatherLine is copyLine, but joins neighbouring words into wider stores, since a
// processor can load more often than it can store. It assumes little-endian order.
func gatherLine[W uint8 | uint16 | uint32](dst, src unsafe.Pointer, n, dstStride, srcStride int) {
	const group = 8
	size := int(unsafe.Sizeof(W(0)))
	for ; n > group && dstStride == size; n -= group {
		a := joinPair[W](src, srcStride)
		src = unsafe.Add(src, 2*srcStride)
		b := joinPair[W](src, srcStride)
		src = unsafe.Add(src, 2*srcStride)
		c := joinPair[W](src, srcStride)
		src = unsafe.Add(src, 2*srcStride)
		d := joinPair[W](src, srcStride)
		src = unsafe.Add(src, 2*srcStride)
		switch size {
		case 1:
			*(*uint64)(dst) = a | b<<16 | c<<32 | d<<48
		case 2:
			*(*uint64)(dst), *(*uint64)(unsafe.Add(dst, 8)) = a|b<<32, c|d<<32
		default:
			out := (*[4]uint64)(dst)
			out[0], out[1], out[2], out[3] = a, b, c, d
		}
		dst = unsafe.Add(dst, group*size)
	}
	copyLine[W](dst, src, n, dstStride, srcStride)
}

func joinPair[W uint8 | uint16 | uint32](src unsafe.Pointer, stride int) uint64 {
	return uint64(*(*W)(src)) | uint64(*(*W)(unsafe.Add(src, stride)))<<(8*unsafe.Sizeof(W(0)))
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
