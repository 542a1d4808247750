package agentlog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// How old an entry is when it leaves each tier.
const (
	HotFor  = 7 * 24 * time.Hour
	WarmFor = 90 * 24 * time.Hour
)

// The kinds of job.
const (
	Summarised = "summarised"
	Archived   = "archived"
)

// Job records that some of a session's entries went to the next tier.
type Job struct {
	ID        string    `json:"id" view:"column"`
	Kind      string    `json:"kind" view:"column"`
	Owner     string    `json:"owner" view:"column"`
	Session   string    `json:"sessionId" view:"column"`
	Entries   int       `json:"entries" view:"column"`
	Summary   string    `json:"summary" view:"flex"`
	CreatedAt time.Time `json:"createdAt"`
}

// summarise says when the entries came, how many there are of each level, and which
// errors and warnings came first. It asks no model, so logs go nowhere.
func summarise(entries []Entry) string {
	counts, notable := map[string]int{}, map[string][]string{}
	for _, e := range entries {
		counts[e.Level]++
		line, _, _ := strings.Cut(e.Content, "\n")
		if line = fmt.Sprintf("%s: %.200s", e.Level, line); len(notable[e.Level]) < 5 && !slices.Contains(notable[e.Level], line) {
			notable[e.Level] = append(notable[e.Level], line)
		}
	}
	head := fmt.Sprintf("%s to %s: %d error, %d warn, %d info, %d debug", entries[0].CreatedAt.Format(time.RFC3339),
		entries[len(entries)-1].CreatedAt.Format(time.RFC3339), counts["error"], counts["warn"], counts["info"], counts["debug"])
	return strings.Join(slices.Concat([]string{head}, notable["error"], notable["warn"]), "\n")
}

// RunInput says how old entries must be.
type RunInput struct {
	Hot  time.Duration `json:"hot" role:"argument" default:"168h" validate:"min=0" help:"Summarise entries older than this"`
	Warm time.Duration `json:"warm" role:"argument" default:"2160h" validate:"min=0" help:"Archive entries older than this"`
}

// Aged counts the entries that went to the next tier.
type Aged struct {
	Summarised int `json:"summarised"`
	Archived   int `json:"archived"`
}

// Age moves every entry that is old enough to its tier. mosaicd does so once an hour.
func Age(ctx context.Context, store Store, in RunInput) (aged Aged, err error) {
	now := time.Now()
	drain := func(tier string, age time.Duration) (entries int) {
		for more := true; more && err == nil; {
			var job Job
			job, more, err = store.Age(ctx, tier, now.Add(-age), summarise)
			entries += job.Entries
		}
		return entries
	}
	aged.Summarised = drain(Hot, in.Hot)
	aged.Archived = drain(Warm, in.Warm)
	return aged, err
}

// JobRun ages the logs now.
var JobRun = capability.Define(func() capability.Spec {
	s := spec("log.job.run", "POST /api/logs/jobs", "Summarise and archive old entries now", " --hot 24h")
	s.Effect, s.Idempotency, s.Access, s.Timeout = capability.PrivilegedMutation, capability.ProviderNative, policy.Operators, 30*time.Minute
	return s
}(), Age)

// JobList lists the jobs.
var JobList = capability.Define(spec("log.job.list", "GET /api/logs/jobs", "List the summaries and archives, newest first", ""),
	func(ctx context.Context, store Store, in capability.Page) (capability.List[Job], error) {
		jobs, err := store.Jobs(ctx, visible(ctx), in.Max()+1)
		return capability.Peeked(jobs, in), err
	})

// JobInput names a job.
type JobInput struct {
	ID string `json:"id" role:"target,positional" validate:"required,max=64" help:"The id of a job that archived"`
}

// JobView reads an archive.
var JobView = capability.Define(spec("log.job.view", "GET /api/logs/jobs/{id}", "Read the entries that a job archived", " 19b5c0e2a7f3d41c8e90ab12"),
	func(ctx context.Context, store Store, in JobInput) (capability.List[Entry], error) {
		entries, found, err := store.Archive(ctx, visible(ctx), in.ID)
		if err == nil && !found {
			err = envelope.Failed.New("archive.not_found", "you have no such archive; in `mosaic log job list`, only a job of the kind archived has one, and a summarised job's entries are in `mosaic log entry search`").At("id")
		}
		return capability.Paged(entries, capability.Everything), err
	})
