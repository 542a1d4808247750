package mailbox

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

const (
	malformed = "comms.malformed"
	// reportFor is how long a problem is reported, since not every source can be repaired.
	reportFor    = 7 * 24 * time.Hour
	mostReported = 10
)

type problem struct {
	Text  string    `json:"text"`
	Since time.Time `json:"since"`
}

func digest(text string) string { return strings.TrimPrefix(envelope.Digest(text), "sha256:")[:32] }

func (s Store) keepProblems(problems map[string]string) (err error) {
	for source, what := range problems {
		if path := s.path("problems", digest(source)); what == "" {
			err = errors.Join(err, unlessMissing(os.Remove(path)))
		} else {
			err = errors.Join(err, Save(path, problem{source + " " + what, time.Now().UTC()}))
		}
	}
	return Verdict(err)
}

// report notes the problems on the call. They must not cost the caller its mail, so it
// has no error.
func (s Store) report(ctx context.Context) {
	call := capability.Current(ctx)
	names, _ := Names(s.path("problems"))
	slices.Sort(names)
	for _, name := range names[:min(len(names), mostReported)] {
		var p problem
		if path := s.path("problems", name); Load(path, &p) != nil || time.Since(p.Since) > reportFor {
			_ = os.Remove(path)
		} else {
			call.Note(malformed, "%s", p.Text)
		}
	}
	if len(names) > mostReported {
		call.Note(malformed, "%d more entries of the shared mailbox were skipped", len(names)-mostReported)
	}
}
