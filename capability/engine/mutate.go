package engine

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

// mutate runs a write under its key.
func (c *call) mutate(ctx context.Context) verdict {
	if c.bound.DryRun {
		return c.rehearse(ctx)
	}
	digest := c.digest()
	claim, err := c.claim(ctx, digest)
	if err != nil {
		return c.conclude(nil, err)
	}
	defer claim.Release()
	j := &journal{call: c, claim: claim, entry: claim.Entry()}
	switch {
	case j.entry.State == operation.Free:
		j.entry = c.newEntry(digest)
		claim.Expect(digest)
	case j.entry.Digest != digest:
		return c.conclude(nil, keyReused())
	}
	return j.resume(ctx)
}

func keyReused() error {
	return envelope.Invalid.New("operation.key_reused", "this idempotency key belongs to another request; choose a new key").At("idempotencyKey")
}

// digest identifies the request, whoever sends it and under whatever ids.
func (c *call) digest() string {
	mac := hmac.New(sha256.New, c.engine.config.DigestKey)
	_ = json.MarshalWrite(mac, []any{c.Spec.ID, c.bound.Target, c.bound.Arguments, c.bound.Input}, json.Deterministic(true))
	return hex.EncodeToString(mac.Sum(nil))
}

func (c *call) newEntry(digest string) operation.Entry {
	return operation.Entry{
		Version: operation.FormatVersion, Owner: c.Actor.String(), Key: c.Key, Digest: digest,
		CapabilityID: c.Spec.ID, Target: c.bound.Target, Arguments: c.bound.Arguments,
		Inputs: slices.Sorted(maps.Keys(c.bound.Input)), CorrelationID: c.CorrelationID, CreatedAt: time.Now().UTC(),
	}
}

// claim holds the call's key. Agents simply run a command again, so a call without a
// key of its own takes over the actor's unresolved entry for the same request.
func (c *call) claim(ctx context.Context, digest string) (operation.Claim, error) {
	// What runs on the seat depends on its folder, which the digest does not cover: another
	// call's result must not stand for this one's.
	if c.Key == "" && c.Spec.Place == capability.OnSeat && c.Spec.Idempotency == capability.ProviderNative {
		c.Key = envelope.NewKey()
		return unrecorded{}, nil
	}
	c.Key = cmp.Or(c.Key, envelope.NewKey())
	claim, err := c.hold(ctx, c.Key)
	// Another call's sign-in or link cannot be handed out again, and a second does no harm.
	repeatable := c.Spec.Confidential && c.Spec.Idempotency == capability.ProviderNative
	if err != nil || repeatable || !envelope.GeneratedKey(c.Key) {
		return claim, err
	}
	earlier, err := c.earlierKey(ctx, claim, digest)
	if err == nil && earlier == "" {
		return claim, nil
	}
	claim.Release()
	if err != nil {
		return nil, err
	}
	c.Key = earlier
	c.Note("operation.resumed", "the same request was unresolved under the key %s, so this call continues that one", earlier)
	return c.hold(ctx, earlier)
}

// unrecorded is the claim of a write that is safe to repeat and has no key to remember.
type unrecorded struct{}

func (unrecorded) Entry() operation.Entry                      { return operation.Entry{} }
func (unrecorded) Save(context.Context, operation.Entry) error { return nil }
func (unrecorded) Expect(string)                               {}
func (unrecorded) Release()                                    {}

// earlierKey returns the key that a generated one stands for, or "". The link is
// stored, since a caller that loses this reply knows only the generated key.
func (c *call) earlierKey(ctx context.Context, claim operation.Claim, digest string) (string, error) {
	entry := claim.Entry()
	if entry.State != operation.Free {
		if entry.Digest != digest {
			return "", keyReused()
		}
		return entry.AliasOf, nil
	}
	earlier, err := c.engine.config.Ledger.Unresolved(ctx, c.Actor.String(), digest)
	if err == nil && earlier != "" {
		entry = c.newEntry(digest)
		entry.State, entry.AliasOf = operation.Alias, earlier
		err = claim.Save(ctx, entry)
	}
	return earlier, ledgerError(err)
}

func (c *call) hold(ctx context.Context, key string) (operation.Claim, error) {
	claim, err := c.engine.config.Ledger.Hold(ctx, c.Actor.String(), key)
	if err != nil && ctx.Err() != nil {
		return nil, envelope.Uncertain.New("operation.in_progress",
			"another call may still be working under this key; when it ends, run `mosaic operation reconcile %s`", key)
	}
	return claim, ledgerError(err)
}

func ledgerError(err error) error {
	if err == nil || envelope.StatusOf(err) != "" {
		return err
	}
	return envelope.Unavailable.New("ledger.unavailable", "this call sent nothing, because the ledger cannot be used: %w", err).Retry()
}
