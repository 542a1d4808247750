package tmux

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// terminalOf returns the device of the terminal that controls pid, and the process that
// leads its foreground. Both are 0 if it cannot tell.
func terminalOf(pid int) (device uint64, leader int) {
	const ttyNr, tpgid = 4, 5 // among the fields that follow the name
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > tpgid {
		device, _ = strconv.ParseUint(fields[ttyNr], 10, 64)
		leader, _ = strconv.Atoi(fields[tpgid])
	}
	return device, leader
}

// argsOf returns the arguments of a process, or one empty string if it cannot tell.
func argsOf(pid int) []string {
	cmdline, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.Split(strings.TrimSuffix(string(cmdline), "\x00"), "\x00")
}

// foregroundArgs returns the arguments of the process that leads the foreground of pid's terminal.
func foregroundArgs(pid int) []string {
	_, leader := terminalOf(pid)
	return argsOf(leader)
}

func childrenOf(pid int) (children []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(word)
			children = append(children, child)
		}
	}
	return children
}

// lentTerminal reports whether the foreground of pid's terminal has started a sandbox.
// It returns the sandbox's terminal, and a process that it controls or else 0.
func lentTerminal(pid int) (tty string, member int, lent bool) {
	_, leader := terminalOf(pid)
	for _, child := range childrenOf(leader) {
		if argsOf(child)[0] == "bwrap" {
			tty, _ = os.Readlink(fmt.Sprintf("/proc/%d/fd/0", child))
			return tty, controlledBy(tty, child), true
		}
	}
	return "", 0, false
}

// controlledBy returns the nearest descendant of root that tty controls, or 0.
func controlledBy(tty string, root int) int {
	var stat unix.Stat_t
	if unix.Stat(tty, &stat) != nil || stat.Rdev == 0 {
		return 0
	}
	for queue := childrenOf(root); len(queue) > 0; queue = append(queue[1:], childrenOf(queue[0])...) {
		if device, _ := terminalOf(queue[0]); device == stat.Rdev {
			return queue[0]
		}
	}
	return 0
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
