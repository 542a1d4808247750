package sandbox

import (
	"os"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/sandbox/pid1"
)

// Inside reports whether this process is in a seat's sandbox.
func Inside() bool {
	first, _ := os.ReadFile("/proc/1/cmdline")
	return strings.HasPrefix(string(first), programPath+"\x00"+pid1.Word+"\x00")
}

// SearchPath returns a seat's PATH variable, with dir ahead of the system's folders.
func SearchPath(dir string) string {
	return "PATH=" + programDir + ":" + dir + ":/usr/local/bin:/usr/bin:/bin"
}
