package launch

import (
	"fmt"
	"os"
	"slices"
)

// Session gives a program what a *testing.T gives a test: clean-ups, temporary folders,
// and an end at the first failure.
type Session struct {
	cleanups []func()
}

// Cleanup makes Close call f.
func (s *Session) Cleanup(f func()) { s.cleanups = append(s.cleanups, f) }

// Close runs the clean-ups, the latest first.
func (s *Session) Close() {
	for _, f := range slices.Backward(s.cleanups) {
		f()
	}
	s.cleanups = nil
}

// Helper does nothing. With Fatalf, it lets a session seed a forge.
func (*Session) Helper() {}

// Fatalf cleans up and ends the program.
func (s *Session) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	s.Close()
	os.Exit(1)
}

// Must ends the program on an error.
func (s *Session) Must(err error) {
	if err != nil {
		s.Fatalf("%v", err)
	}
}

// TempDir returns a new folder that Close removes.
func (s *Session) TempDir() string {
	dir, err := os.MkdirTemp("", "mosaic-")
	s.Must(err)
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
