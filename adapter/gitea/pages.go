package gitea

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"strconv"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

const (
	// pageSize is Gitea's default cap. A server with a lower one returns less.
	pageSize = 50
	// pagesAhead is how many pages a scan reads before it looks whether it has enough.
	pagesAhead = 4
	// pagesInBatch bounds the pages that are held before they are converted.
	pagesInBatch = 32
	// maxRows bounds the rows that one listing reads.
	maxRows = 100_000
	// walks is how often a listing starts over because rows moved between its pages.
	walks = 3
)

// row is an element of a paged list.
type row interface {
	shaped
	// id tells it from the other rows.
	id() string
}

// listing is a paged list, of which the first limit rows that keep accepts are wanted.
type listing[W row, T any] struct {
	resource
	limit int
	// keep converts a row, or rejects it.
	keep func(W) (T, bool)
	// scan says that the server does not apply the whole filter, so its total is not ours.
	scan bool
	// open, if set, takes a page out of a reply that is an object instead of a list.
	open func(httpx.Reply) (page[W], error)
}

type page[W row] struct {
	rows  []W
	total int
}

var errShifted = errors.New("rows moved between pages")

// all returns every row of a paged resource.
func all[W row, T any](ctx context.Context, c *Client, r resource, convert func(W) T) ([]T, error) {
	list, err := first(ctx, c, r, maxRows+1, convert) // so that one row more is refused, and not dropped
	return list.Items, err
}

// first returns up to limit rows of a paged resource.
func first[W row, T any](ctx context.Context, c *Client, r resource, limit int, convert func(W) T) (capability.List[T], error) {
	return listing[W, T]{resource: r, limit: limit, keep: every(convert)}.fetch(ctx, c)
}

func every[W, T any](convert func(W) T) func(W) (T, bool) {
	return func(w W) (T, bool) { return convert(w), true }
}

func decimal(id int64) string { return strconv.FormatInt(id, 10) }

// fetch returns each wanted row once. Gitea pages by offset, so a change between two
// pages repeats or skips a row; a walk that shows one is thrown away.
func (l listing[W, T]) fetch(ctx context.Context, c *Client) (capability.List[T], error) {
	for range walks {
		if list, err := l.walk(ctx, c); !errors.Is(err, errShifted) {
			return list, err
		}
	}
	return capability.List[T]{}, envelope.Unavailable.New("provider.unstable", "the list kept changing while its pages were read; try again, or narrow it").Retry()
}

func (l listing[W, T]) walk(ctx context.Context, c *Client) (list capability.List[T], err error) {
	size := pageSize
	if !l.scan {
		size = min(size, l.limit)
	}
	pages, err := l.pages(ctx, c, 1, 1, size)
	if err != nil {
		return list, err
	}
	total, seen := pages[0].total, map[string]bool{}
	size = len(pages[0].rows) // the server's cap, if there is a second page
	for {
		if err := l.absorb(&list, pages, total, seen); err != nil {
			return list, err
		}
		if len(seen) >= total || len(list.Items) >= l.limit {
			return l.finish(list, len(seen), total), nil
		}
		wanted := total - len(seen)
		if !l.scan {
			wanted = min(wanted, l.limit-len(list.Items))
		}
		if len(seen) >= maxRows || !l.scan && len(seen)+wanted > maxRows {
			return list, envelope.Invalid.New("list.too_long", "the list has more than %d rows; narrow it with a filter or --limit", maxRows)
		}
		count := min((wanted+size-1)/size, pagesInBatch)
		if l.scan && l.limit < maxRows { // the next few pages may be enough
			count = min(count, pagesAhead)
		}
		if pages, err = l.pages(ctx, c, len(seen)/size+1, count, size); err != nil {
			return list, err
		}
	}
}

func (l listing[W, T]) absorb(list *capability.List[T], pages []page[W], total int, seen map[string]bool) error {
	for _, p := range pages {
		if p.total != total || len(p.rows) == 0 && len(seen) < total {
			return errShifted
		}
		for _, w := range p.rows {
			if seen[w.id()] {
				return errShifted
			}
			seen[w.id()] = true
			if item, ok := l.keep(w); ok {
				list.Items = append(list.Items, item)
			}
		}
	}
	return nil
}

func (l listing[W, T]) finish(list capability.List[T], read, total int) capability.List[T] {
	switch kept := len(list.Items); {
	case read >= total:
		list.Total = &kept
	case !l.scan && kept == read:
		list.Total = &total
	}
	list.Truncated = read < total || len(list.Items) > l.limit
	list.Items = list.Items[:min(len(list.Items), l.limit)]
	return list
}

// pages reads count pages from the given one on, a few at a time.
func (l listing[W, T]) pages(ctx context.Context, c *Client, from, count, size int) ([]page[W], error) {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = from + i
	}
	return capability.Each(numbers, func(number int) (page[W], error) { return l.page(ctx, c, number, size) })
}

func (l listing[W, T]) page(ctx context.Context, c *Client, number, size int) (page[W], error) {
	query := url.Values{"page": {strconv.Itoa(number)}, "limit": {strconv.Itoa(size)}}
	maps.Copy(query, l.query)
	reply, err := c.read(ctx, l.with(query))
	if err == nil && l.open != nil {
		return l.open(reply)
	}
	found, err := decode[rows[W]](reply, err, false)
	if err != nil {
		return page[W]{}, err
	}
	return counted(reply, found)
}

// counted adds the total from a reply's header to its rows.
func counted[W row](reply httpx.Reply, found []W) (page[W], error) {
	total, err := strconv.Atoi(reply.Header.Get("X-Total-Count"))
	if err != nil {
		return page[W]{}, httpx.Malformed(false)
	}
	return page[W]{found, total}, nil
}
