package broker

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// invokeUnkeyed sends a write whose caller gave no key. If its reply is lost, mosaicd
// holds a finished write and the caller will run the same command again; so the
// generated key is remembered, as a symbolic link named after the request, until a
// reply arrives. Where it cannot be, the caller still has the key from the result.
func (b *Invoker) invokeUnkeyed(ctx context.Context, spec capability.Spec, req envelope.Request, input envelope.Input) envelope.Raw {
	req.IdempotencyKey = envelope.NewKey()
	// An operator's writes set a state. Replaying an old "disable" after an "enable" would
	// report a state that does not hold.
	if b.config.PendingDir == "" || spec.Access == policy.Operators || req.Arguments[capability.DryRun] == true {
		res, _ := b.exchange(ctx, spec, req, input)
		return res
	}
	request, _ := json.Marshal([]any{b.config.Socket, req.CapabilityID, req.Target, req.Arguments, input}, json.Deterministic(true))
	link := filepath.Join(b.config.PendingDir, strings.TrimPrefix(envelope.Digest(request), "sha256:"))
	_ = os.MkdirAll(b.config.PendingDir, 0o700)
	_ = os.Symlink(req.IdempotencyKey, link)
	key, _ := os.Readlink(link)
	earlier := envelope.GeneratedKey(key) && key != req.IdempotencyKey
	if earlier {
		req.IdempotencyKey = key
	}
	res, err := b.exchange(ctx, spec, req, input)
	// A call that was turned away says nothing about an earlier one under its key.
	turnedAway := res.Status == envelope.Unavailable || res.Status == envelope.Denied
	if envelope.StatusOf(err) == envelope.Uncertain || res.Has("audit.unwritable") && !turnedAway || earlier && turnedAway {
		return res
	}
	if current, _ := os.Readlink(link); current == req.IdempotencyKey {
		_ = os.Remove(link)
	}
	return res
}
