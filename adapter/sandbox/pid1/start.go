package pid1

import (
	"os"
	"slices"
	"syscall"
	"unsafe"
)

// start starts the command in the foreground of the seat's terminal, if there is one.
func start(command []string) (pid int, err error) {
	path, err := lookPath(command[0])
	if err != nil {
		return 0, err
	}
	streams := []uintptr{0, 1, 2}
	tty := slices.IndexFunc(streams, isTerminal)
	attr := &syscall.SysProcAttr{Setsid: true, Setctty: tty >= 0, Ctty: max(tty, 0)}
	if own, err := os.Open("/dev/tty"); err == nil { // a container runtime has made it ours already
		_ = own.Close()
		attr = &syscall.SysProcAttr{Setpgid: true, Foreground: tty >= 0, Ctty: max(tty, 0)}
	}
	return syscall.ForkExec(path, command, &syscall.ProcAttr{Env: os.Environ(), Files: streams, Sys: attr})
}

// lookPath is exec.LookPath. Like it, it runs nothing from a relative folder of PATH.
func lookPath(name string) (string, error) {
	if slices.Contains([]byte(name), '/') {
		return name, nil
	}
	for rest := []byte(os.Getenv("PATH") + ":"); len(rest) > 0; {
		end := slices.Index(rest, ':')
		path, absolute := string(rest[:end])+"/"+name, rest[0] == '/'
		rest = rest[end+1:]
		if info, err := os.Stat(path); err == nil && absolute && !info.IsDir() && info.Mode()&0o111 != 0 {
			return path, nil
		}
	}
	return "", os.ErrNotExist
}

func isTerminal(fd uintptr) bool {
	var size [4]uint16
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, fd, syscall.TIOCGWINSZ, uintptr(unsafe.Pointer(&size))) //nolint:gosec // the call's own layout
	return errno == 0
}
