package woodpecker

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

const (
	// pageSize is Woodpecker's fixed cap, so a shorter page is the last.
	pageSize = 50
	// maxPages bounds a list, and commitPages the search for a commit's runs, for which
	// Woodpecker has no filter.
	maxPages, commitPages = 200, 10
)

// walk collects the pipelines that keep accepts, until it has more than limit or has
// read so many pages. ended says that there are no more.
func (p project) walk(ctx context.Context, query url.Values, limit, pages int, keep func(ci.Run) bool) (runs []ci.Run, ended bool, _ error) {
	query.Set("perPage", strconv.Itoa(pageSize))
	for page := 1; page <= pages && len(runs) <= limit && !ended; page++ {
		query.Set("page", strconv.Itoa(page))
		found, err := get[pipelines](ctx, p.Client, p.path("/pipelines?%s", query.Encode()), "this repository")
		if err != nil {
			return nil, false, err
		}
		for _, pl := range found {
			// A new pipeline pushes rows that were already read onto the next page.
			if run := p.run(pl); keep(run) && (len(runs) == 0 || run.Number < runs[len(runs)-1].Number) {
				runs = append(runs, run)
			}
		}
		ended = len(found) < pageSize
	}
	return runs, ended, nil
}

// Runs implements ci.Reader.
func (c *Client) Runs(ctx context.Context, repo string, q ci.Query) (ci.Runs, error) {
	p, err := c.project(ctx, repo)
	if err != nil {
		return ci.Runs{}, err
	}
	pages := maxPages
	if q.Commit != "" {
		pages = commitPages
	}
	runs, ended, err := p.walk(ctx, url.Values{"branch": {q.Branch}}, q.Limit, pages, q.Matches)
	list := capability.Paged(runs, capability.Page{Limit: q.Limit})
	if !ended {
		list.Total, list.Truncated = nil, true
	}
	return ci.Runs{List: list}, err
}

// Active implements ci.Reader. Woodpecker filters by one status at a time; they are
// read in the order of a pipeline's life, so that none slips between two reads.
func (c *Client) Active(ctx context.Context, repo, _ string) (ci.Runs, error) {
	p, err := c.project(ctx, repo)
	if err != nil {
		return ci.Runs{}, err
	}
	var active []ci.Run
	for _, status := range []string{"created", "blocked", "pending", "running"} {
		runs, ended, err := p.walk(ctx, url.Values{"status": {status}}, maxPages*pageSize, maxPages, func(r ci.Run) bool { return r.State.Active() })
		if err == nil && !ended {
			err = envelope.Unavailable.New("list.too_long", "more than %d pipelines are %s; look at the server's queue", maxPages*pageSize, status)
		}
		if err != nil {
			return ci.Runs{}, err
		}
		active = append(runs, active...)
	}
	slices.SortStableFunc(active, func(a, b ci.Run) int { return b.Number - a.Number })
	active = slices.CompactFunc(active, func(a, b ci.Run) bool { return a.Number == b.Number })
	return ci.Runs{List: capability.Paged(active, capability.Everything)}, nil
}

func runNamed(number int) string { return fmt.Sprint("run ", number) }

// Run implements ci.Reader.
func (c *Client) Run(ctx context.Context, repo string, number int) (ci.RunDetail, error) {
	p, err := c.project(ctx, repo)
	if err != nil {
		return ci.RunDetail{}, err
	}
	found, err := get[pipeline](ctx, c, p.path("/pipelines/%d", number), runNamed(number))
	return p.detail(found), err
}

// logEntries is a step's log. It is null if there is none.
type logEntries []struct {
	// Data is base64 on the wire.
	Data []byte `json:"data"`
	Type int    `json:"type"`
}

func (logEntries) wellFormed() bool { return true }

// stderr is the last type of entry that a step printed; the others are Woodpecker's own.
const stderr = 1

// Log implements ci.Reader.
func (c *Client) Log(ctx context.Context, repo string, number int, step ci.Step) (string, error) {
	p, err := c.project(ctx, repo)
	if err != nil {
		return "", err
	}
	entries, err := get[logEntries](ctx, c, p.path("/logs/%d/%d", number, step.ID), "the log of "+step.Name)
	var log strings.Builder
	for _, entry := range entries {
		if entry.Type <= stderr {
			log.Write(bytes.TrimSuffix(entry.Data, []byte("\n")))
			log.WriteByte('\n')
		}
	}
	return log.String(), err
}
