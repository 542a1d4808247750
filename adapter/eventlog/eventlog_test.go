package eventlog_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/eventlog"
	"github.com/mosaicstack/mosaic/capability/macp"
)

func event(message string) macp.Event {
	return macp.NewEvent(macp.TaskStarted, "t", macp.Running, "test", message)
}

// Each writer opens and locks the file for itself, as a process would.
func TestManyWritersAfterATornLine(t *testing.T) {
	is, log := is.New(t), eventlog.File(filepath.Join(t.TempDir(), "events"))
	is.NoErr(os.WriteFile(string(log), []byte("\ufeff{\"event_type\": \"task.gated\", \"message\": \"by hand\"}\r\n\r\n{\"event_type\": \"task.fa"), 0o600))
	var wg sync.WaitGroup
	for w := range 8 {
		wg.Go(func() {
			for i := range 25 {
				is.NoErr(log.Emit(t.Context(), event(fmt.Sprint(w, " ", i, strings.Repeat("x", 9000)))))
			}
		})
	}
	wg.Wait()
	seen := map[string]bool{}
	skipped, err := log.Read(t.Context(), false, func(e macp.Event) error { seen[e.Message] = true; return nil })
	is.True(err == nil && skipped == 1 && len(seen) == 201 && seen["by hand"])
}

func TestFollowSeesAFileThatIsNotThereYet(t *testing.T) {
	is, log := is.New(t), eventlog.File(filepath.Join(t.TempDir(), "events"))
	go func() { _ = log.Emit(t.Context(), event("first")) }()
	enough := errors.New("enough")
	_, err := log.Read(t.Context(), true, func(e macp.Event) error {
		if e.Message == "first" {
			return log.Emit(t.Context(), event("second"))
		}
		return enough
	})
	is.Equal(err, enough)
}
