package pipe

import (
	"os"

	"golang.org/x/sys/windows"
)

// duplicate gives a twin. Closing it cancels its reads and writes.
func duplicate(file *os.File) (twin *os.File, restore func(), err error) {
	var handle windows.Handle
	self := windows.CurrentProcess()
	if err := windows.DuplicateHandle(self, windows.Handle(file.Fd()), self, &handle, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(handle), file.Name()), func() {}, nil
}
