package fleetcomms

import (
	"context"
	"os"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

const (
	// reach is how long the remote gets before it counts as offline.
	reach = 15 * time.Second
	// rest is how long a remote that kept silent is then left alone. Otherwise every call
	// would sit out reach, even one that is about another route.
	rest = 30 * time.Second
)

// remote is the shared repository.
type remote struct {
	url string
	// silence is a file whose time is that of the remote's last silence.
	silence string
}

// contact runs talk within reach, unless the remote has just kept silent.
func (r remote) contact(ctx context.Context, talk func(context.Context) error) error {
	if last, err := os.Stat(r.silence); err == nil && time.Since(last.ModTime()).Abs() < rest {
		return envelope.Unavailable.New("fleet.unreachable", "the shared repository did not answer just now; it is tried again within %s", rest).Retry()
	}
	bounded, cancel := context.WithTimeout(ctx, reach)
	defer cancel()
	err := talk(bounded)
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		_ = os.WriteFile(r.silence, nil, 0o600) // without it, the next call only waits too
	}
	return err
}
