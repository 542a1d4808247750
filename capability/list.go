package capability

import (
	"math"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// The limits of one list, which is built in memory.
const (
	MaxItems     = 100_000
	MaxListBytes = 64 << 20
)

// CheckList refuses a list that has grown past its limits while it was read.
func CheckList(items, bytes int) error {
	if items <= MaxItems && bytes <= MaxListBytes {
		return nil
	}
	return envelope.Invalid.New("list.too_long", "the list has more than %d items or %d MiB; narrow it with a filter or --limit", MaxItems, MaxListBytes>>20)
}

// List is the output of every list.
type List[T any] struct {
	Items []T `json:"items"`
	// Total is null where counting would need a scan.
	Total *int `json:"total"`
	// Truncated says that there are more items than these.
	Truncated bool `json:"truncated"`
}

// Page is embedded in the input of every list.
type Page struct {
	Limit int  `json:"limit" role:"argument" default:"30" validate:"min=1" help:"Most items to return"`
	All   bool `json:"all" role:"argument" help:"Return every item"`
}

// Following is embedded in the input of a list that can go on as a stream.
type Following struct {
	Follow bool `json:"follow" role:"argument" help:"Show items oldest first, and then each new one until interrupted"`
}

// Wait implements Waiter.
func (f Following) Wait() time.Duration {
	if f.Follow {
		return 365 * 24 * time.Hour
	}
	return 0
}

// Everything asks for a whole list.
var Everything = Page{All: true}

// Max returns how many items are wanted.
func (p Page) Max() int {
	if p.All {
		return math.MaxInt32
	}
	return min(p.Limit, math.MaxInt32)
}

// Paged returns the page p of a complete set of items.
func Paged[T any](items []T, p Page) List[T] {
	return List[T]{Items: items[:min(len(items), p.Max())], Total: new(len(items)), Truncated: len(items) > p.Max()}
}

// Peeked returns the page p of items that were fetched with a limit above p.Max. The
// total is known only if they did not reach past it.
func Peeked[T any](items []T, p Page) List[T] {
	list := Paged(items, p)
	if list.Truncated {
		list.Total = nil
	}
	return list
}
