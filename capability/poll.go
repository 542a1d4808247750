package capability

import (
	"context"
	"time"
)

const (
	firstPause   = 200 * time.Millisecond
	longestPause = 5 * time.Second
)

// Poller paces a handler that waits for something by asking again and again.
type Poller struct {
	deadline time.Time
	pause    time.Duration
}

// NewPoller returns a Poller whose patience starts now.
func NewPoller(patience time.Duration) *Poller {
	return &Poller{deadline: time.Now().Add(patience), pause: firstPause}
}

// Again pauses, a little longer each time, and reports whether to ask once more. The
// last time to ask is when the patience ends. It is false at once if ctx is done.
func (p *Poller) Again(ctx context.Context) bool {
	left := time.Until(p.deadline)
	if left <= 0 {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(min(p.pause, left)):
		p.pause = min(p.pause+p.pause/4, longestPause)
		return true
	}
}

// Pause blocks for d, or until ctx ends. It reports whether ctx is still live.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
