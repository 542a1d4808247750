package shell

import "sync"

// tail keeps at least the last limit bytes that are written to it, and at most twice that.
type tail struct {
	limit int

	mu   sync.Mutex
	data []byte
	// cut says that more than limit bytes were written.
	cut bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if t.cut = t.cut || len(t.data) > t.limit; len(t.data) > 2*t.limit {
		t.data = t.data[:copy(t.data, t.data[len(t.data)-t.limit:])]
	}
	return len(p), nil
}
