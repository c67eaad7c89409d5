package clib

import (
	"encoding/binary"
	"fmt"
	"slices"
)

const archiveMagic = "!<arch>\n"

// archive makes a static library of one object, with the index of its symbols that linkers
// insist on. Apple's wants BSD's form; the others, Microsoft's too, take that of System V.
func archive(os string, object []byte, symbols []string) []byte {
	index, contents := systemVIndex, member("pipeline.o/", object)
	if os == "darwin" {
		index, contents = bsdIndex, bsdMember("pipeline.o", object)
	}
	// An index is as long whatever offset it holds.
	offset := len(archiveMagic) + len(index(symbols, 0))
	return slices.Concat([]byte(archiveMagic), index(symbols, uint32(offset)), contents)
}

// member has no time and no owner, so that the archive is reproducible.
func member(name string, data []byte) []byte {
	header := fmt.Appendf(nil, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name, 0, 0, 0, 0o644, len(data))
	return slices.Concat(header, data, []byte("\n")[:len(data)%2])
}

func systemVIndex(symbols []string, offset uint32) []byte {
	data := binary.BigEndian.AppendUint32(nil, uint32(len(symbols)))
	var names []byte
	for _, s := range symbols {
		data, names = binary.BigEndian.AppendUint32(data, offset), append(names, s+"\x00"...)
	}
	return member("/", append(data, names...))
}

// bsdMember has its name after its header, where that keeps the data at a multiple of 8 bytes.
func bsdMember(name string, data []byte) []byte {
	const nameBytes = 12
	return member(fmt.Sprint("#1/", nameBytes), slices.Concat([]byte(name), make([]byte, nameBytes-len(name)), data, make([]byte, -len(data)&7)))
}

func bsdIndex(symbols []string, offset uint32) []byte {
	word := binary.LittleEndian.AppendUint32
	data := word(nil, uint32(8*len(symbols)))
	var names []byte
	for _, s := range symbols {
		data, names = word(word(data, uint32(len(names))), offset), append(names, "_"+s+"\x00"...)
	}
	names = append(names, make([]byte, -len(names)&7)...)
	return bsdMember("__.SYMDEF", append(word(data, uint32(len(names))), names...))
}
