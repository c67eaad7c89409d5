package buffer

import "golang.org/x/sys/windows"

// probeMemory commits and releases memory in the way that Go's runtime would.
func probeMemory(bytes int) error {
	address, err := windows.VirtualAlloc(0, uintptr(bytes), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return err
	}
	return windows.VirtualFree(address, 0, windows.MEM_RELEASE)
}
