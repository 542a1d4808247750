package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

// resume takes the entry as far as it can go, and stores where it got.
func (j *journal) resume(ctx context.Context) verdict {
	before := j.entry.State
	if before == operation.Succeeded || before == operation.Failed {
		return j.replay()
	}
	j.readOnly = j.readOnly || before == operation.Abandoned
	data, err := j.run(ctx, &capability.Write{Perform: j.perform})
	touched := j.entry.State != operation.Free
	state, err := j.judge(err)
	v := j.conclude(data, err)
	if before == operation.Abandoned && state == operation.Uncertain {
		state = before
	}
	// Whoever cancelled may never see this result, and would then run the same call again.
	if state == operation.Succeeded && errors.Is(ctx.Err(), context.Canceled) && envelope.GeneratedKey(j.Key) && !j.readOnly {
		state = operation.Uncertain
	}
	j.wrote = len(j.entry.Steps) > 0
	if touched || state != operation.Free {
		j.store(ctx, state, v)
	}
	return v
}

// judge overrules the handler where the steps know better: while a write is open the
// verdict is uncertain, and once one has landed it is never "nothing happened".
func (j *journal) judge(err error) (operation.State, error) {
	status := envelope.StatusOf(err)
	if status == "" && len(j.entry.Steps) == 0 {
		// Nobody knows what the handler did, so this key must not run it again.
		j.entry.Steps = []operation.Step{{Name: "the handler"}}
	}
	switch {
	case j.entry.Open():
		return operation.Uncertain, j.uncertain(err)
	case err == nil:
		return operation.Succeeded, nil
	case len(j.entry.Steps) == 0 && j.refused:
		return operation.Failed, err
	case len(j.entry.Steps) == 0:
		return operation.Free, err
	case status == envelope.Failed:
		j.noteDone()
		return operation.Failed, err
	}
	j.noteDone()
	j.Note("operation.incomplete", "run the same command with --idempotency-key %s to do the rest; no step is sent twice", j.Key)
	return operation.Uncertain, capability.Unconfirmed(err)
}

func (j *journal) uncertain(err error) error {
	if err == nil {
		err = envelope.Uncertain.New("operation.unconfirmed", "a write was not confirmed")
	}
	j.noteDone()
	switch {
	case j.entry.State == operation.Abandoned:
		j.Note("operation.abandoned", "this key was abandoned and is never sent again; use a new key, or none")
	case j.Spec.Idempotency == capability.ProviderNative:
		j.Note("operation.uncertain", "the write may have landed; it is safe to run the same command with --idempotency-key %s", j.Key)
	default:
		j.Note("operation.uncertain", "the write may have landed, so do not send it under a new key; run `mosaic operation reconcile %s`", j.Key)
	}
	return capability.Unconfirmed(err)
}

func (j *journal) noteDone() {
	var done []string
	for _, step := range j.entry.Steps {
		if step.Done {
			done = append(done, step.Name)
		}
	}
	if len(done) > 0 {
		j.Note("operation.partial", "done: %s", strings.Join(done, "; "))
	}
}

// store saves the outcome. If that fails the verdict stands: the entry stays pending,
// and the same key reads back.
func (j *journal) store(ctx context.Context, state operation.State, v verdict) {
	ctx, cancel := detach(ctx, storeTimeout)
	defer cancel()
	j.entry.State, j.entry.Data = state, v.data
	if j.Spec.Confidential {
		j.entry.Data = only(v.data, j.Spec.Kept)
		for i := range j.entry.Steps {
			j.entry.Steps[i].Data = nil
		}
	}
	j.entry.Diagnostics = slices.DeleteFunc(slices.Clone(v.diagnostics), aboutThisCall)
	_ = j.claim.Save(ctx, j.entry)
}

// only returns an object with no other members than those named, or nil if there is none.
func only(object jsontext.Value, names []string) jsontext.Value {
	var members map[string]jsontext.Value
	if len(names) == 0 || json.Unmarshal(object, &members) != nil {
		return nil
	}
	maps.DeleteFunc(members, func(name string, _ jsontext.Value) bool { return !slices.Contains(names, name) })
	kept, _ := json.Marshal(members, capability.OutputOptions) // it came as JSON
	return kept
}

// aboutThisCall reports whether d would be untrue if a later call replayed it.
func aboutThisCall(d envelope.Diagnostic) bool {
	return d.Code == "operation.resumed" || d.Code == "identity.hint_ignored" || d.Code == "config.unknown_key"
}

func (j *journal) replay() verdict {
	j.wrote = len(j.entry.Steps) > 0
	if !j.readOnly {
		j.Note("operation.replayed", "this key was already used, so this is its stored result; nothing was sent")
	}
	if (j.entry.Data == nil || j.Spec.Confidential) && j.entry.State == operation.Succeeded {
		j.Note("operation.confidential", "its data was given once, and is not kept")
	}
	v := j.conclude(j.entry.Data, nil)
	v.status, v.diagnostics = envelope.Status(j.entry.State), slices.Concat(j.entry.Diagnostics, v.diagnostics)
	return v
}
