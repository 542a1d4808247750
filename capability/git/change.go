package git

import (
	"context"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// change is a write whose result is compared with what was asked, because forges
// answer "done" to much that they drop. M is what was asked, and T what the forge has.
type change[M, T any] struct {
	name    string
	prepare func(context.Context) (M, error)
	send    func(context.Context, M) (T, error)
	// read returns what could be the write's result.
	read func(context.Context, M) ([]T, error)
	// is, if set, reports whether a reply can be this write at all.
	is func(M, T) bool
	// lacks, if set, names each part of the request that a result does not have.
	lacks func(M, T) []string
	// ref is set if the write creates something. A read-back knows a creation even if
	// it lacks a part, but any other change only by its whole effect.
	ref func(T) string
}

// compared is a result, with the parts of the request that it lacks.
type compared[T any] struct {
	Result T        `json:"result"`
	Lacks  []string `json:"lacks,omitzero"`
}

// apply makes the change at most once. If the forge kept only some of it, the verdict
// is Failed, and the data says what is there now.
func (c change[M, T]) apply(ctx context.Context, w *capability.Write) (T, error) {
	step := capability.Step[M, compared[T]]{Name: c.name, Prepare: c.prepare, Find: c.find}
	step.Send = func(ctx context.Context, mark M) (compared[T], error) {
		result, err := c.send(ctx, mark)
		if err == nil && c.is != nil && !c.is(mark, result) {
			err = mismatch()
		}
		return c.compare(mark, result), err
	}
	if c.ref != nil {
		step.Ref = func(done compared[T]) string { return c.ref(done.Result) }
	}
	done, err := capability.Once(ctx, w, step)
	if err == nil && len(done.Lacks) > 0 {
		err = envelope.Failed.New("provider.dropped", "the forge took the write, but did not apply %s; the data shows what it has now, so check the user's access and edit that",
			strings.Join(done.Lacks, ", ")).WithData()
	}
	return done.Result, err
}

func (c change[M, T]) compare(mark M, result T) compared[T] {
	if c.lacks == nil {
		return compared[T]{Result: result}
	}
	return compared[T]{result, c.lacks(mark, result)}
}

func (c change[M, T]) find(ctx context.Context, mark M) (matches []compared[T], err error) {
	candidates, err := c.read(ctx, mark)
	if err != nil {
		return nil, err
	}
	for _, result := range candidates {
		if found := c.compare(mark, result); (c.is == nil || c.is(mark, result)) && (c.ref != nil || len(found.Lacks) == 0) {
			matches = append(matches, found)
		}
	}
	return matches, nil
}

func mismatch() error {
	return envelope.Uncertain.New("provider.digest_mismatch", "the forge's reply holds other text than was sent")
}

// ours keeps the candidates that the credential's user made. It asks who that is only
// if there are any, since narrow tokens may not.
func ours[T any](ctx context.Context, forge Commenter, candidates []T, origin func(T) (author, url string)) ([]T, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	viewer, err := forge.Viewer(ctx)
	if err != nil {
		_, url := origin(candidates[0])
		return nil, envelope.Uncertain.New("provider.author_unknown",
			"%s has this text, but the token cannot tell whether it is its own (%s)", url, envelope.Classify(err, "").Message)
	}
	return filter(candidates, func(c T) bool { author, _ := origin(c); return strings.EqualFold(author, viewer) }), nil
}

// unmet collects the parts of a request that a result lacks.
type unmet []string

func (u *unmet) unless(met bool, part string) {
	if !met {
		*u = append(*u, part)
	}
}

func one[T any](item T, err error) ([]T, error) { return []T{item}, err }

// ifAny is one for something that need not exist.
func ifAny[T any](item T, err error) ([]T, error) {
	if missing(err) {
		return nil, nil
	}
	return one(item, err)
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// valueOr returns what p points to, or the fallback if p is nil.
func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}
