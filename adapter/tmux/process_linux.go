package tmux

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// foregroundArgs returns the arguments of the process that leads the foreground of
// pid's terminal, or nil if it cannot tell.
func foregroundArgs(pid int) []string {
	const tpgid = 5 // among the fields that follow the name
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= tpgid {
		return nil
	}
	cmdline, _ := os.ReadFile("/proc/" + fields[tpgid] + "/cmdline")
	return strings.Split(strings.TrimSuffix(string(cmdline), "\x00"), "\x00")
}

// linesRead reports whether a terminal is in line mode, and its program has read every line.
func linesRead(tty string) bool {
	fd, err := unix.Open(tty, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil || modes.Lflag&unix.ICANON == 0 {
		return false
	}
	unread, err := unix.IoctlGetUint32(fd, unix.TIOCINQ)
	return err == nil && unread == 0
}
