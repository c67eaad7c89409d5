package diskcache

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// changing has the rights that let one write a file, add one to a folder, or gain such a right.
const changing = windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | windows.WRITE_DAC | windows.WRITE_OWNER | windows.GENERIC_WRITE | windows.GENERIC_ALL

func borrowedHome() bool { return false }

// private refuses a file or a folder that anyone but the user, the system and its administrators could change.
func private(file *os.File) error {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	trusted := func(sid *windows.SID) bool {
		return sid.Equals(user.User.Sid) || sid.IsWellKnown(windows.WinLocalSystemSid) || sid.IsWellKnown(windows.WinBuiltinAdministratorsSid) ||
			sid.IsWellKnown(windows.WinCreatorOwnerSid) || sid.IsWellKnown(windows.WinCreatorOwnerRightsSid)
	}
	security, err := windows.GetSecurityInfo(windows.Handle(file.Fd()), windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	if owner, _, err := security.Owner(); err != nil || owner == nil || !trusted(owner) {
		return errors.New("it belongs to another user")
	}
	shared := errors.New("others may write to it")
	list, _, err := security.DACL()
	if err != nil || list == nil { // no list allows everything
		return shared
	}
	for i := range uint32(list.AceCount) {
		var ace *windows.ACCESS_ALLOWED_ACE
		if err := windows.GetAce(list, i, &ace); err != nil {
			return err
		}
		if ace.Header.AceType == windows.ACCESS_ALLOWED_ACE_TYPE && ace.Mask&changing != 0 && !trusted((*windows.SID)(unsafe.Pointer(&ace.SidStart))) {
			return shared
		}
	}
	return nil
}
