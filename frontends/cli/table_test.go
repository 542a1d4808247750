package cli

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestATableFitsAnyScreen(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	cell := func(longest int) string {
		return strings.Repeat([]string{"a", "界", "e\u0301", "🧩", "x y"}[r.IntN(5)], r.IntN(longest))
	}
	for range 500 {
		table, s := table{header: []string{"A", "B", "C", "D"}, flex: []bool{false, true, false, true}}, screen{width: 5 + r.IntN(120)}
		for range 3 {
			table.rows = append(table.rows, []string{cell(4), cell(80), cell(8), cell(30)})
		}
		var b bytes.Buffer
		table.write(&b, s)
		for line := range strings.SplitSeq(b.String(), "\n") {
			if width(line) > s.width {
				t.Fatalf("%q is wider than %d", line, s.width)
			}
		}
	}
}
