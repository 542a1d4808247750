// Package agentlog keeps what agents log, in three tiers. An entry is hot when it comes.
// After a week it is warm: a job has summarised it. After ninety days it is cold: compressed
// into an archive, where it can be read but is no longer searched. Nothing is deleted.
package agentlog

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// The tiers of an entry that is not archived.
const (
	Hot  = "hot"
	Warm = "warm"
)

// Line is an entry as an agent sends it.
type Line struct {
	Level   string `json:"level,omitzero" validate:"omitempty,oneof=debug info warn error" view:"column"`
	Content string `json:"content" validate:"required,max=65536" view:"flex"`
}

// Entry is a stored line.
type Entry struct {
	Seq       int64     `json:"seq"`
	CreatedAt time.Time `json:"createdAt" view:"column"`
	Owner     string    `json:"owner" view:"column"`
	Session   string    `json:"sessionId" view:"column"`
	Tier      string    `json:"tier"`
	Line
}

// Filter selects entries. An empty member selects all.
type Filter struct {
	Owner, Session, Level string
	Words                 capability.Words
}

// Store keeps entries and what becomes of them.
type Store interface {
	// Append stores entries, all or none.
	Append(ctx context.Context, entries []Entry) error
	// Search returns up to limit hot and warm entries, newest first.
	Search(ctx context.Context, f Filter, limit int) ([]Entry, error)
	// Age takes up to a batch of one session's entries that came before a time, and makes the hot
	// ones warm or the warm ones cold. It stores a job with summarise's text in the same commit.
	Age(ctx context.Context, tier string, before time.Time, summarise func([]Entry) string) (Job, bool, error)
	// Jobs returns up to limit of an owner's, or everyone's, newest first.
	Jobs(ctx context.Context, owner string, limit int) ([]Job, error)
	// Archive returns the entries that a job made cold.
	Archive(ctx context.Context, owner, jobID string) ([]Entry, bool, error)
}

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"log": "Keep and search agents' logs", "log entry": "Add and find entries", "log job": "See what was summarised and archived"},
	Capabilities: []capability.Entry{Add, Search, JobList, JobRun, JobView},
}

// visible returns whose logs the caller sees: its own or, for an admin, "" for all.
func visible(ctx context.Context) string {
	if actor := capability.Current(ctx).Actor; !actor.Administers() {
		return actor.String()
	}
	return ""
}

func spec(id, route, summary, example string) capability.Spec {
	return capability.Spec{
		ID: id, Route: route, Summary: summary, Examples: []string{"mosaic " + strings.ReplaceAll(id, ".", " ") + example},
		Effect: capability.Read, Access: policy.Users, Place: capability.InStore,
	}
}

// AddInput is a batch of one session's lines.
type AddInput struct {
	Session string `json:"sessionId" flag:"session" role:"argument" validate:"required,max=128" help:"The agent's session"`
	Lines   []Line `json:"entries" role:"input" validate:"required,min=1,max=1000,dive" help:"A JSON list of up to 1,000 objects, each with content and perhaps a level"`
}

// Added counts new entries.
type Added struct {
	Entries int `json:"entries"`
}

// Add ingests entries, with what looks like a credential masked.
var Add = capability.Define(func() capability.Spec {
	s := spec("log.entry.add", "POST /api/logs", "Add entries to your log", " --session fix-42 --input entries.json")
	s.Effect = capability.BoundedMutation
	return s
}(), func(ctx context.Context, store Store, in AddInput) (Added, error) {
	entries := make([]Entry, len(in.Lines))
	for i, line := range in.Lines {
		line = Line{cmp.Or(line.Level, "info"), strings.ReplaceAll(redact.Patterns(line.Content), "\x00", "\uFFFD")}
		entries[i] = Entry{CreatedAt: time.Now(), Owner: capability.Current(ctx).Actor.String(), Session: in.Session, Tier: Hot, Line: line}
	}
	return Added{len(entries)}, store.Append(ctx, entries)
})

// SearchInput selects entries.
type SearchInput struct {
	Query   string `json:"query" role:"argument,positional" validate:"omitempty,max=1000" help:"Words that an entry must all hold"`
	Session string `json:"sessionId" flag:"session" role:"argument" validate:"max=128" help:"Only this session's"`
	Level   string `json:"level" role:"argument" validate:"omitempty,oneof=debug info warn error" help:"Only this level"`
	capability.Page
}

// Search finds entries.
var Search = capability.Define(spec("log.entry.search", "GET /api/logs", "Find entries of the last ninety days, newest first", " timeout --level error"),
	func(ctx context.Context, store Store, in SearchInput) (capability.List[Entry], error) {
		words := capability.WordsOf(in.Query)
		if in.Query != "" && len(words.List) == 0 {
			return capability.List[Entry]{}, envelope.Invalid.New("input.invalid", "query needs a letter or a digit").At("query")
		}
		if words.Cut {
			return capability.List[Entry]{}, envelope.Invalid.New("input.invalid", "query has more than %d words; keep the rarest", capability.MaxWords).At("query")
		}
		found, err := store.Search(ctx, Filter{visible(ctx), in.Session, in.Level, words}, in.Max()+1)
		return capability.Peeked(found, in.Page), err
	})
