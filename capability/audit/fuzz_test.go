package audit

import (
	"fmt"
	"strings"
	"testing"
)

func FuzzEventIDs(f *testing.F) {
	f.Add("evt_12_5f0c2d9e41b7a3c68d10", uint32(7))
	f.Fuzz(func(t *testing.T, text string, seq uint32) {
		if at := position(text); at != 0 && !strings.HasPrefix(text, fmt.Sprintf("evt_%d_", at)) {
			t.Fatalf("%q is at %d", text, at)
		}
		if link := (Link{Seq: int64(seq)}).Next(nil, []byte(text)); position(link.EventID()) != link.Seq {
			t.Fatalf("%s is not found at %d", link.EventID(), link.Seq)
		}
	})
}
