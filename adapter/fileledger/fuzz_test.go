package fileledger

import (
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/operation"
)

// A full disk or a crash can cut a line anywhere.
func FuzzATornLineLeavesTheOneBefore(f *testing.F) {
	f.Add("k\n{\"version\":1}", uint(30))
	f.Fuzz(func(t *testing.T, key string, cut uint) {
		whole, _ := json.Marshal(operation.Entry{Version: operation.FormatVersion, Key: "first", State: operation.Pending})
		torn, err := json.Marshal(operation.Entry{Version: operation.FormatVersion, Key: key, State: operation.Succeeded})
		if err != nil {
			return
		}
		got, err := lastEntry("file", append(append(whole, '\n'), torn[:cut%uint(len(torn))]...))
		if err != nil || got.Key != "first" || got.State != operation.Pending {
			t.Fatalf("%q cut at %d gives %+v: %v", torn, cut, got, err)
		}
	})
}
