//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

// The memory that the binaries are held to.
const (
	mosaicMemory  = 512 << 20
	mosaicdMemory = 1 << 30
)

// leash ends a program that runs far past its memory. It is no test of the cap itself: Linux lets Go's heap
// grow through the limit, and refuses only some later mapping. So the peak is measured as well.
func leash(bytes int) []string { return []string{"prlimit", fmt.Sprint("--data=", 2*bytes)} }

// metered returns the shell, and a function that tells the most memory that any of its commands has held.
func metered(s shell) (_ shell, peak func() int) {
	report := filepath.Join(s.t.TempDir(), "peaks")
	s.WriteFile(report, "")
	s.launcher = append(s.launcher, "time", "--quiet", "--format", "%M", "--append", "--output", report)
	return s, func() (most int) {
		text, err := os.ReadFile(report)
		is.New(s.t).NoErr(err)
		for field := range strings.FieldsSeq(string(text)) {
			kib, err := strconv.Atoi(field)
			is.New(s.t).NoErr(err)
			most = max(most, kib<<10)
		}
		return most
	}
}

// capped returns a shell that fails the test if one of its commands holds more than bytes.
func capped(s shell, bytes int) shell {
	s.launcher = leash(bytes)
	s, peak := metered(s)
	s.t.Cleanup(func() { withinMemory(s.t, "mosaic", peak(), bytes) })
	return s
}

// peakMemory is the most that the daemon has held.
func (d deployment) peakMemory(t *testing.T) int {
	peak, err := launch.PeakMemory(d.Process.Pid)
	is.New(t).NoErr(err)
	return peak
}

func withinMemory(t *testing.T, program string, peak, limit int) {
	t.Logf("%s held %d MiB", program, peak>>20)
	if peak > limit {
		t.Errorf("that is more than its %d MiB", limit>>20)
	}
}

func TestLimitsSeeTheMemoryThatIsUsed(t *testing.T) {
	t.Parallel()
	const size = 8 << 20
	s, peak := metered(shell{Harness: mosaictest.New(t), t: t})
	validate := func(n int) int {
		expect(t, s.piping(spaced(`{"id": "a", "title": "A"}`, n)).call("task", "validate", "--input", "-"), envelope.Succeeded)
		return peak()
	}
	small := validate(100)
	is.New(t).True(validate(size) > small+size)
}
