package sandbox

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

func memoryFile(content string) (*os.File, error) {
	fd, err := unix.MemfdCreate("seat", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "seat")
	_, err = file.WriteAt([]byte(content), 0)
	return file, err
}

func socketPair() (ours, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(fds[0]), "control"), os.NewFile(uintptr(fds[1]), "control"), nil
}

// shedInheritance keeps what no namespace hides from this thread's children: the session's
// keyring, and files that our own parent left open.
func shedInheritance() error {
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0) // where this is forbidden, so is reading keys
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	return err
}
