package launch

import (
	"fmt"
	"os"
	"strings"
)

// PeakMemory returns the most bytes that a running process has held. It needs Linux.
func PeakMemory(pid int) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	if _, err := fmt.Sscan(figure, &kib); err != nil {
		return 0, fmt.Errorf("process %d reports no peak memory: %w", pid, err)
	}
	return kib << 10, nil
}
