package gitea

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

type job struct {
	progress
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

func (j job) id() string       { return decimal(j.ID) }
func (j job) wellFormed() bool { return j.ID > 0 && j.Status != "" }

func (j job) convert() ci.Step {
	return ci.Step{ID: j.ID, Name: j.Name, State: j.state(), StartedAt: moment(j.StartedAt), FinishedAt: moment(j.CompletedAt)}
}

func runAt(repo string, id int64, number int, below string) resource {
	return inRepo(repo, "/actions/runs/%d%s", id, below).named("run %d", number)
}

// Run implements ci.Reader.
func (a *Actions) Run(ctx context.Context, repo string, number int) (ci.RunDetail, error) {
	id, err := a.locate(ctx, repo, number)
	if err != nil {
		return ci.RunDetail{}, err
	}
	var found run
	var jobs capability.List[ci.Step]
	err = capability.Together(
		func() (err error) { found, err = get[run](ctx, a.client, runAt(repo, id, number, "")); return err },
		func() (err error) {
			jobs, err = listing[job, ci.Step]{resource: runAt(repo, id, number, "/jobs"), limit: maxRows, open: openWrapped[job], keep: every(job.convert)}.fetch(ctx, a.client)
			return err
		},
	)
	return ci.RunDetail{Run: found.convert(), Steps: jobs.Items}, err
}

// locate returns the id of the run with a number. Gitea has no route for that, but an
// owner can find it in the list: at most as far down as the number is below the newest.
func (a *Actions) locate(ctx context.Context, repo string, number int) (int64, error) {
	for limit := pageSize; ; {
		if id, ok := a.seen.Load(runKey{repo, number}); ok {
			return id.(int64), nil
		}
		if limit == 0 {
			return 0, runAt(repo, 0, number, "").notFound()
		}
		runs, err := a.list(ctx, repo, url.Values{}, limit, func(ci.Run) bool { return true })
		switch {
		case envelope.CodeOf(err) == codeForbidden:
			return a.seek(ctx, repo, number)
		case err != nil:
			return 0, err
		case runs.Truncated && runs.Items[len(runs.Items)-1].Number > number:
			limit += runs.Items[len(runs.Items)-1].Number - number
		default:
			limit = 0
		}
	}
}

const (
	// seekBatch is how many ids seek reads at once, and seekLimit how many in all.
	seekBatch, seekLimit = 6, 600
)

// seek is locate for a collaborator, who may read each of the repository's runs but not
// list them. An id is never below its run's number, and grows at least as fast, so
// each run that is found says how many ids to skip.
func (a *Actions) seek(ctx context.Context, repo string, number int) (int64, error) {
	next := int64(number)
	for range seekLimit / seekBatch {
		ids := make([]int64, seekBatch)
		for i := range ids {
			ids[i], next = next, next+1
		}
		found, err := capability.Each(ids, func(id int64) (run, error) {
			r, err := get[run](ctx, a.client, runAt(repo, id, number, ""))
			if envelope.CodeOf(err) == codeNotFound { // another repository's, or none yet
				err = nil
			}
			return r, err
		})
		if err != nil {
			return 0, a.explain(ctx, repo, err)
		}
		for _, r := range found {
			switch {
			case r.Number == number:
				return r.ID, nil
			case r.Number > number:
				return 0, runAt(repo, 0, number, "").notFound()
			case r.Number > 0:
				next = max(next, r.ID+int64(number-r.Number))
			}
		}
	}
	return 0, envelope.Unavailable.New("ci.needs_owner",
		"run %d was not found, but Gitea lets only an owner of %s list its runs; check the number, or use an owner's token", number, repo)
}

// Log implements ci.Reader.
func (a *Actions) Log(ctx context.Context, repo string, number int, step ci.Step) (string, error) {
	reply, err := a.client.read(ctx, inRepo(repo, "/actions/jobs/%d/logs", step.ID).named("the log of %q of run %d", step.Name, number))
	if err != nil {
		return "", err
	}
	var log strings.Builder
	log.Grow(len(reply.Body))
	for line := range strings.Lines(string(reply.Body)) {
		stamp, text, _ := strings.Cut(line, " ")
		if _, err := time.Parse(time.RFC3339Nano, stamp); err != nil {
			if log.Len() == 0 { // a log starts with a stamp, and a proxy's page does not
				return "", httpx.Malformed(false)
			}
			text = line
		}
		log.WriteString(text)
	}
	return log.String(), nil
}
