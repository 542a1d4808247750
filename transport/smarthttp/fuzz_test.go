package smarthttp_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/mosaicstack/mosaic/capability/transfer"
	"github.com/mosaicstack/mosaic/transport/smarthttp"
)

// No words of a hook can make a refused ref look accepted.
func FuzzReportRoundTrip(f *testing.F) {
	f.Add("no\n0010ok refs/heads/a\n", "\x01remark0000")
	f.Fuzz(func(t *testing.T, refusal, remarks string) {
		_, _ = smarthttp.ReadReport(strings.NewReader(remarks)) // whatever it says, it must not panic
		refusal = "because " + refusal[:min(len(refusal), 1000)]
		c := smarthttp.Commands{Capabilities: []string{smarthttp.SideBand}, Updates: []transfer.Update{{Ref: "refs/heads/a"}, {Ref: "refs/heads/b"}}}
		got, err := smarthttp.ReadReport(bytes.NewReader(c.Answer(transfer.Report{Refusals: map[string]string{"refs/heads/a": refusal}, Remarks: remarks})))
		if err != nil || got.Remarks != remarks || got.Refusals["refs/heads/b"] != "" || got.Refusals["refs/heads/a"] != strings.Join(strings.Fields(refusal), " ") {
			t.Fatalf("%q and %q give %+v: %v", refusal, remarks, got, err)
		}
	})
}

func FuzzReadRef(f *testing.F) {
	f.Add("0050" + strings.Repeat("a", 40) + " HEAD symref-target:refs/heads/main\n0000")
	f.Add("0010unborn HEAD\n0000")
	f.Fuzz(func(t *testing.T, reply string) {
		ref, err := smarthttp.ReadRef(strings.NewReader(reply), "HEAD")
		if err == nil && ref.SHA != "" && (!transfer.ValidSHA(ref.SHA) || !strings.Contains(reply, ref.SHA+" HEAD")) {
			t.Fatalf("%q gives %+v", reply, ref)
		}
	})
}
