package native

import "golang.org/x/sys/windows"

// executable copies code to pages that are never writable and executable at once.
func executable(code []byte) (address uintptr, free func(), err error) {
	size := uintptr(len(code))
	address, err = windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return 0, nil, err
	}
	free = func() { _ = windows.VirtualFree(address, 0, windows.MEM_RELEASE) }
	// Unlike a plain copy, this also flushes the cache of instructions.
	if err = windows.WriteProcessMemory(windows.CurrentProcess(), address, &code[0], size, nil); err == nil {
		err = windows.VirtualProtect(address, size, windows.PAGE_EXECUTE_READ, new(uint32))
	}
	if err != nil {
		free()
		return 0, nil, err
	}
	return address, free, nil
}
