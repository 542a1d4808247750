package git

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/mosaicstack/mosaic/capability"
)

// editor changes one issue or pull request, whose receipt is a T.
type editor[T any] struct {
	forge  Forge
	repo   string
	number int
	// read refuses a number of the other kind, so that a grant for one does not reach both.
	read func(context.Context) (T, error)
	// thread does so too, and gives only what the two kinds share.
	thread func(context.Context) (Issue, error)
	write  func(context.Context, Edit) (T, error)
	common func(T) Saved
	// staysDraft, if set, reports whether a new title must keep the mark of a draft.
	staysDraft func(T) bool
}

// reread returns the result of a write that answers with nothing.
func (e editor[T]) reread(ctx context.Context, err error) (now T, _ error) {
	if err != nil {
		return now, err
	}
	now, err = e.read(ctx)
	return now, capability.Unconfirmed(err)
}

// apply takes the steps that c needs and then the extra ones, and stops at the first
// that goes wrong. check, if set, vets the extra ones before anything is written.
func (e editor[T]) apply(ctx context.Context, w *capability.Write, c Changes, check func() error, extra ...change[plan, T]) (now T, err error) {
	if c.empty() && len(extra) == 0 {
		return now, nothingToChange()
	}
	planned := sync.OnceValues(func() (p plan, err error) {
		var before T
		read := func(ctx context.Context) (_ Issue, err error) {
			before, err = e.read(ctx)
			return e.common(before).Issue, err
		}
		jobs := []func() error{func() (err error) { p, err = c.plan(ctx, e.forge, e.repo, read); return err }}
		if check != nil {
			jobs = append(jobs, check)
		}
		err = capability.Together(jobs...)
		p.Draft = e.staysDraft != nil && e.staysDraft(before)
		return p, err
	})
	for _, step := range append(e.steps(c), extra...) {
		step.prepare = func(context.Context) (plan, error) { return planned() }
		step.read = func(ctx context.Context, _ plan) ([]T, error) { return one(e.read(ctx)) }
		if now, err = step.apply(ctx, w); err != nil {
			break
		}
	}
	return now, err
}

// steps adds and removes labels singly, so that others' changes to the rest survive.
func (e editor[T]) steps(c Changes) (steps []change[plan, T]) {
	if c.touchesFields() {
		steps = append(steps, change[plan, T]{
			name:  "edit the fields",
			send:  func(ctx context.Context, p plan) (T, error) { return e.write(ctx, c.edit(p)) },
			lacks: func(p plan, now T) []string { return c.lacks(p, e.common(now)) },
		})
	}
	if len(c.AddLabels) > 0 {
		steps = append(steps, change[plan, T]{
			name: "add the labels",
			send: func(ctx context.Context, p plan) (T, error) {
				return e.reread(ctx, e.forge.AddLabels(ctx, e.repo, e.number, p.Add.Labels))
			},
			lacks: func(p plan, now T) []string { return Filing{Labels: p.Add.Labels}.lacks(e.common(now).Issue) },
		})
	}
	for i, name := range c.RemoveLabels {
		steps = append(steps, e.removal(i, name))
	}
	return steps
}

func (e editor[T]) removal(i int, name string) change[plan, T] {
	return change[plan, T]{
		name: fmt.Sprintf("remove the label %q", name),
		send: func(ctx context.Context, p plan) (T, error) {
			err := e.forge.RemoveLabel(ctx, e.repo, e.number, p.Remove[i][0])
			for j := 1; j < len(p.Remove[i]) && err == nil; j++ {
				err = capability.Unconfirmed(e.forge.RemoveLabel(ctx, e.repo, e.number, p.Remove[i][j]))
			}
			return e.reread(ctx, err)
		},
		lacks: func(p plan, now T) []string {
			var u unmet
			for _, label := range p.Remove[i] {
				u.unless(!slices.Contains(e.common(now).Labels, label.Name), fmt.Sprintf("the removal of the label %q", label.Name))
			}
			return u
		},
	}
}

// setState closes or reopens.
func (e editor[T]) setState(ctx context.Context, w *capability.Write, state State) (T, error) {
	return change[capability.None, T]{
		name: "set the state to " + string(state),
		prepare: func(ctx context.Context) (none capability.None, _ error) {
			now, err := e.thread(ctx)
			if err == nil && now.State == Merged {
				err = notOpen(now)
			}
			return none, err
		},
		send: func(ctx context.Context, _ capability.None) (T, error) { return e.write(ctx, Edit{State: state}) },
		read: func(ctx context.Context, _ capability.None) ([]T, error) { return one(e.read(ctx)) },
		lacks: func(_ capability.None, now T) []string {
			var u unmet
			u.unless(e.common(now).State == state, "the state")
			return u
		},
	}.apply(ctx, w)
}
