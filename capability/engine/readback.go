package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

const (
	// readBackTimeout is a read-back's own time, since a hang may have used up the call's.
	readBackTimeout = 10 * time.Second
	// hurriedTimeout applies when the caller has asked to stop.
	hurriedTimeout = 2 * time.Second
	// secondLook gives a provider time to finish a write whose connection broke.
	secondLook = 200 * time.Millisecond
)

// confirm looks for an open step's write. Unless it finds exactly one, it returns
// cause as uncertain: absence proves nothing.
func (j *journal) confirm(ctx context.Context, step capability.RawStep, cause *envelope.Error) (jsontext.Value, error) {
	if step.Find == nil {
		return nil, capability.Unconfirmed(cause)
	}
	timeout := readBackTimeout
	if errors.Is(ctx.Err(), context.Canceled) {
		timeout = hurriedTimeout
	}
	ctx, cancel := detach(ctx, timeout)
	defer cancel()
	matches, err := j.find(ctx, step)
	if err == nil && !j.sighted {
		time.Sleep(secondLook)
		matches, err = j.find(ctx, step)
	}
	if j.blind = err != nil; !j.blind && len(matches) == 1 {
		j.Note("operation.read_back", "%s; a read-back then found the write", cause.Message)
		return j.done(step.Name, matches[0]), nil
	}
	j.Note("operation.not_seen", "%s", whyUnconfirmed(len(matches), j.sighted, err))
	return nil, capability.Unconfirmed(cause)
}

func whyUnconfirmed(matches int, sighted bool, err error) string {
	switch {
	case err != nil:
		return "the read-back failed: " + envelope.Classify(err, envelope.Failed).Message
	case matches > 1:
		return fmt.Sprintf("a read-back found %d matches, and cannot tell which is this write", matches)
	case sighted:
		return "a read-back found a match, but it could belong to another key"
	}
	return "a read-back did not find the write, but it could still arrive"
}

// find returns the matches that can belong to no other key. The twins are read after
// the provider: whoever made a match had recorded its step by then.
func (j *journal) find(ctx context.Context, step capability.RawStep) ([]capability.Outcome, error) {
	matches, err := step.Find(ctx, j.entry.Step(step.Name).Mark)
	j.sighted = len(matches) > 0
	if err != nil || !j.sighted || matches[0].Ref == "" {
		return matches, err
	}
	twins, err := j.engine.config.Ledger.Twins(ctx, j.entry.Digest)
	for i := 0; i < len(twins) && err == nil && len(matches) > 0; i++ {
		var theirs []capability.Outcome
		theirs, err = j.claimsOf(ctx, &twins[i], step)
		matches = slices.DeleteFunc(matches, func(ours capability.Outcome) bool {
			return slices.ContainsFunc(theirs, func(o capability.Outcome) bool { return o.Ref == ours.Ref })
		})
	}
	return matches, err
}

// claimsOf returns what another key for the same request made, or may have made.
func (j *journal) claimsOf(ctx context.Context, twin *operation.Entry, step capability.RawStep) ([]capability.Outcome, error) {
	switch theirs := twin.Step(step.Name); {
	case theirs == nil, twin.Owner == j.entry.Owner && twin.Key == j.entry.Key:
		return nil, nil
	case theirs.Done:
		return []capability.Outcome{{Ref: theirs.Ref}}, nil
	default:
		return step.Find(ctx, theirs.Mark)
	}
}
