package smarthttp_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/transfer"
	"github.com/mosaicstack/mosaic/transport/smarthttp"
)

// Whatever is read as commands means the same when it is written again, and no reader panics.
func FuzzCommands(f *testing.F) {
	sha := strings.Repeat("a", 40)
	seed := smarthttp.Commands{Updates: []transfer.Update{{Ref: "refs/heads/a", Old: sha, New: sha}}, Shallow: []string{sha}, Capabilities: []string{smarthttp.SideBand}}
	f.Add(seed.Bytes())
	f.Add(seed.Answer(transfer.Report{Refusals: map[string]string{"refs/heads/a": "no"}, Remarks: "hello"}))
	f.Add([]byte("0003"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = smarthttp.ReadReport(bytes.NewReader(data))
		_, _ = smarthttp.ReadRef(bytes.NewReader(data), "HEAD")
		read, err := smarthttp.ReadCommands(bytes.NewReader(data))
		if err != nil {
			return
		}
		is := is.New(t)
		read.Capabilities = nil
		rest := bytes.NewBuffer(append(read.Bytes(), "PACK"...))
		again, err := smarthttp.ReadCommands(rest)
		is.NoErr(err)
		is.Equal(again.Updates, read.Updates)
		is.Equal(rest.String(), "PACK")
	})
}
