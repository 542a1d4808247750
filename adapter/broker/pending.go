package broker

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/policy"
)

// pending is the folder of generated keys whose reply is outstanding. If a reply is lost,
// mosaicd holds a finished write and the caller will run the same command again; so each
// key is kept, as a symbolic link named after its request, until the caller has an answer.
type pending string

// remember returns the key for a request: an earlier one if that is outstanding.
func (p pending) remember(name string) (key string, earlier bool, err error) {
	link, fresh := filepath.Join(string(p), name), envelope.NewKey()
	err = os.MkdirAll(string(p), 0o700)
	if err == nil {
		err = os.Symlink(fresh, link)
	}
	if errors.Is(err, fs.ErrExist) {
		if key, _ = os.Readlink(link); envelope.GeneratedKey(key) {
			return key, true, nil
		}
		return fresh, false, nil // its call has just been answered
	}
	return fresh, false, err
}

// forget drops the keys that stale selects.
func (p pending) forget(stale func(name, key string) bool) {
	links, _ := os.ReadDir(string(p))
	for _, link := range links {
		path := filepath.Join(string(p), link.Name())
		if key, _ := os.Readlink(path); stale(link.Name(), key) {
			_ = os.Remove(path) // another process may have been quicker
		}
	}
}

func hash(parts ...any) string {
	text, _ := json.Marshal(parts, json.Deterministic(true)) // post refuses what does not marshal
	return strings.TrimPrefix(envelope.Digest(text), "sha256:")[:32]
}

// settingPrefix starts the name of each write that names one thing and carries no text,
// as closing an issue does.
func (b *Invoker) settingPrefix(req envelope.Request) string {
	return hash(b.place(), req.Target) + "-"
}

func (b *Invoker) linkName(req envelope.Request, input envelope.Input) string {
	name := hash(b.place(), req.CapabilityID, req.Target, req.Arguments, input)
	namesOne := func(f capability.Field) bool { return f.Positional && f.Role == capability.Target }
	if d := b.config.Catalog.Lookup(req.CapabilityID); d != nil && len(input) == 0 && slices.ContainsFunc(d.Fields(), namesOne) {
		return b.settingPrefix(req) + name
	}
	return name
}

// write sends a mutation, under a generated key if it has none.
func (b *Invoker) write(ctx context.Context, spec capability.Spec, req envelope.Request, input envelope.Input) envelope.Raw {
	// An operator's writes set a state, and an old result must never stand for a new one.
	// Nor is a digest of a password fit to be a file's name, or a result that keeps nothing worth a replay.
	replayable := !spec.Confidential || len(spec.Kept) > 0
	tracked := b.config.PendingDir != "" && spec.Access != policy.Operators && replayable && req.Arguments[capability.DryRun] != true
	earlier := req.IdempotencyKey != ""
	var err error
	switch {
	case !earlier && tracked:
		req.IdempotencyKey, earlier, err = pending(b.config.PendingDir).remember(b.linkName(req, input))
	case !earlier:
		req.IdempotencyKey = envelope.NewKey()
	}
	if err != nil {
		return envelope.Refuse(req, envelope.Unavailable.New("ledger.unavailable",
			"nothing was sent, because a generated key cannot be remembered (%w); pass --idempotency-key, or make that folder writable", err))
	}
	res, err := b.exchange(ctx, spec, req, input)
	// A call that was turned away says nothing about an earlier one under its key.
	turnedAway := res.Status == envelope.Unavailable || res.Status == envelope.Denied || res.Has("operation.key_reused")
	unanswered := envelope.StatusOf(err) == envelope.Uncertain || res.Has("audit.unwritable") && !turnedAway || earlier && turnedAway
	if tracked && !unanswered {
		// A later write to the same thing outdates a setting: "close" must not replay after "reopen".
		prefix := b.settingPrefix(req)
		pending(b.config.PendingDir).forget(func(name, key string) bool {
			return key == req.IdempotencyKey || res.Status == envelope.Succeeded && strings.HasPrefix(name, prefix)
		})
	}
	return res
}

// settled forgets a key that the caller has reconciled or abandoned.
func (b *Invoker) settled(req envelope.Request, res envelope.Raw) {
	if (req.CapabilityID == operation.Reconcile.ID || req.CapabilityID == operation.Abandon.ID) && len(res.Data) > 0 {
		pending(b.config.PendingDir).forget(func(_, key string) bool { return key == req.Target["key"] })
	}
}
