package hostcodegen

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
)

var le = binary.LittleEndian

// flatten links the ELF object of one kernel: its code, then its constants.
// Go's linker would not do for that: in Mach-O and COFF it drops the alignment of
// constants, and it lacks some of their relocations.
func flatten(object []byte) ([]byte, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	contents := func(s *elf.Section) []byte { return object[s.Offset:][:s.Size] }
	text := file.Section(".text")
	code := bytes.Clone(contents(text))
	table := file.Section(".rela.text")
	if table == nil {
		return code, nil
	}
	relocations := make([]elf.Rela64, table.Size/table.Entsize)
	if _, err := binary.Decode(contents(table), le, relocations); err != nil {
		return nil, err
	}
	starts := map[*elf.Section]int{text: 0}
	for _, r := range relocations {
		target := symbols[elf.R_SYM64(r.Info)-1]
		if target.Section == elf.SHN_UNDEF {
			return nil, fmt.Errorf("LLVM made it call %s, but a kernel may import nothing", target.Name)
		}
		section := file.Sections[target.Section]
		if file.Machine == elf.EM_AARCH64 && section.Addralign > 16 { // which is all that Go's linker gives on macOS and Windows
			return nil, fmt.Errorf("LLVM aligned its constants to %d bytes", section.Addralign)
		}
		if _, placed := starts[section]; !placed {
			if file.Section(".rela"+section.Name) != nil { //nolint:misspell // it is ELF's name
				return nil, fmt.Errorf("LLVM put addresses among its constants, in %s", section.Name)
			}
			code = append(code, make([]byte, -len(code)&(int(section.Addralign)-1))...)
			starts[section], code = len(code), append(code, contents(section)...)
		}
		distance := int64(starts[section]) + int64(target.Value) + r.Addend - int64(r.Off)
		if err := relocate(code, int(r.Off), elf.R_TYPE64(r.Info), distance); err != nil {
			return nil, err
		}
	}
	return code, nil
}

// relocate writes a distance into the code at an offset. The two architectures' kinds have different numbers.
func relocate(code []byte, at int, kind uint32, distance int64) error {
	word, d := le.Uint32(code[at:]), uint32(distance)
	switch kind {
	case uint32(elf.R_X86_64_PC32):
		le.PutUint32(code[at:], d)
		unalign(code[:at])
		return nil
	case uint32(elf.R_AARCH64_ADR_PREL_LO21):
		word |= d & 3 << 29
	case uint32(elf.R_AARCH64_LD_PREL_LO19):
	default:
		return fmt.Errorf("LLVM gave it a relocation of the unknown kind %d", kind)
	}
	if distance >= 1<<20 {
		return errors.New("it is over the limit of 1 MiB for a kernel on arm64; unroll less")
	}
	le.PutUint32(code[at:], word|d>>2&(1<<19-1)<<5)
	return nil
}

// unalign turns an aligned load of a 64-byte constant, which code ends with but for its
// displacement, into the unaligned one, which is as fast. On macOS and Windows, Go's
// linker aligns code to 32 bytes only.
func unalign(code []byte) {
	const evexBytes = 6
	if len(code) < evexBytes {
		return
	}
	i := code[len(code)-evexBytes:]
	// The prefix, the first map of opcodes, no second source, and 512 bits.
	if i[0] != 0x62 || i[1]&0x0f != 1 || i[2]&0x7c != 0x7c || i[3]&0x70 != 0x40 {
		return
	}
	switch {
	case i[4] == 0x28: // vmovaps or vmovapd
		i[4] = 0x10
	case i[4] == 0x6f && i[2]&3 == 1: // vmovdqa32 or vmovdqa64
		i[2] ^= 3
	}
}
