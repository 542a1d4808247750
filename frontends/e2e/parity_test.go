//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/internal/cases"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/registry"
)

// passage is one call on its way through one door.
type passage struct {
	shell
	mosaictest.Case
	host  registry.Host
	req   envelope.Request
	input envelope.Input
	// stderr, if set, gets the command line's.
	stderr io.Writer
}

type parityDoor struct {
	name     string
	brokered bool
	pass     func(passage) envelope.Raw
}

var parityDoors = []parityDoor{
	{"library", false, passage.library}, {"CLI", false, passage.cli}, {"MCP", false, passage.mcp},
	{"library", true, passage.library}, {"CLI", true, passage.cli}, {"MCP", true, passage.mcp}, {"HTTP", true, passage.http},
}

// fits reports whether the capability can run behind the door at all.
func (door parityDoor) fits(c mosaictest.Case) bool {
	needsBroker := c.Place == capability.BrokerOnly || c.Place == capability.InStore
	return (door.brokered || !needsBroker) && (door.name != "MCP" || !c.NotATool) && (door.name != "HTTP" || c.Place != capability.OnSeat)
}

func (door parityDoor) try(t *testing.T, c mosaictest.Case) map[string]string {
	options := slices.Clip(c.Options)
	if door.brokered {
		options = append(options, mosaictest.Brokered())
	}
	h := mosaictest.New(t, options...)
	p := passage{shell: shell{Harness: h, t: t}, Case: c}
	p.req, p.input = c.Prepare(h)
	p.host = h.HostOf(c.Lane, c.Lane)
	res := door.pass(p)
	if res.Status != envelope.Succeeded || !c.Expected(h, res.Data) {
		t.Fatalf("%s, brokered %v: %s %s %v", door.name, door.brokered, res.Status, res.Data, res.Diagnostics)
	}
	is.New(t).Equal(res.Audit.Recorded, h.Daemon != nil && c.Place != capability.OnSeat)
	return leavesOf(t, res)
}

// Every capability gives the same result through every door, on a fresh harness each.
func TestParity(t *testing.T) {
	t.Parallel()
	for _, c := range cases.All() {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			var want map[string]string
			for _, door := range slices.DeleteFunc(slices.Clone(parityDoors), func(door parityDoor) bool { return !door.fits(c) }) {
				got := door.try(t, c)
				// A provider's answer is the same in both modes; mosaic's account of itself is not.
				if want == nil || door.name == "library" && c.Credential == capability.NoCredential {
					want = got
				}
				if !maps.Equal(got, want) {
					t.Errorf("%s, brokered %v:\n got %v\nwant %v", door.name, door.brokered, got, want)
				}
			}
		})
	}
}

// incidental matches what differs between two harnesses: times, ports, folders and random ids.
var incidental = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z|\d{8}T\d{6}Z|127\.0\.0\.1:\d+|\S*/TestParity\S*|\b[0-9a-f]{12,}\b|evt_\w+|[A-Z2-7]{26,}`)

// leavesOf flattens what a result says into values by path.
func leavesOf(t *testing.T, res envelope.Raw) map[string]string {
	var data any
	is.New(t).NoErr(json.Unmarshal(res.Data, &data))
	leaves := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for name, member := range v {
				walk(path+"."+name, member)
			}
		case []any:
			for i, element := range v {
				walk(fmt.Sprint(path, ".", i), element)
			}
		default:
			if !strings.Contains(strings.ToLower(path), "duration") && path != "data.version" { // the test is another build
				leaves[path] = incidental.ReplaceAllString(fmt.Sprint(v), "~")
			}
		}
	}
	walk("data", data)
	walk("target", map[string]any(res.Target))
	for i, d := range res.Diagnostics {
		walk(fmt.Sprint("diagnostics.", i), d.Code)
	}
	return leaves
}
