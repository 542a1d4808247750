package rails

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// earlier ends the name of a hook that ours runs first.
const earlier = ".before-rails"

// hookScript holds no command of the project's, so it serves every branch and worktree.
const hookScript = `#!/bin/sh
# Written by mosaic rails init (version 1). To skip it once: git push --no-verify
refs=$(cat)
feed() { [ -z "$refs" ] || printf '%s\n' "$refs"; }
if [ -x "$0` + earlier + `" ]; then
	feed | "$0` + earlier + `" "$@" || exit
fi
if ! command -v mosaic >/dev/null; then
	echo "$0: mosaic is not on PATH, so the rails cannot run; add it, or push with --no-verify" >&2
	exit 1
fi
feed | mosaic rails check --pushed -
`

// byHand is a line for someone else's hook. It leaves standard input to that hook.
const byHand = "`mosaic rails check --commit HEAD || exit`"

// hook installs the pre-push hook where that harms no other, and reports whether a push now runs the rails.
func (s *scaffold) hook(ctx context.Context, chain bool) (guarded bool, err error) {
	dir, own, err := s.Hooks(ctx)
	if err != nil {
		return false, err
	}
	if dir == "" {
		return s.unguarded("this is no git checkout; run `git init`, and then this command again"), nil
	}
	hook := path.Join(dir, "pre-push")
	script, err := s.Read(hook)
	switch {
	case callsRails(script):
		s.record("kept", hook)
		return s.Runnable(hook) || s.unguarded("git ignores %s, since it is not executable; run chmod +x on it", hook), nil
	case !own:
		return s.unguarded("core.hooksPath is %s, which is outside this repository; add %s to the pre-push hook there", dir, byHand), nil
	case errors.Is(err, fs.ErrNotExist):
	case !chain:
		s.record("kept", hook)
		return s.unguarded("%s exists already; add %s to it, or run `mosaic rails init --chain` to have both run", hook, byHand), nil
	default:
		if err := s.moveAside(hook, string(script)); err != nil {
			return false, err
		}
	}
	err = s.create(hook, hookScript, 0o755)
	return s.Runnable(hook), err
}

func callsRails(script []byte) bool {
	return slices.ContainsFunc(strings.Split(string(script), "\n"), func(line string) bool {
		code, _, _ := strings.Cut(line, "#")
		return strings.Contains(code, "mosaic rails check")
	})
}

func (s *scaffold) moveAside(hook, script string) error {
	if strings.Contains(script, "$0") || strings.Contains(script, "${0") {
		return envelope.Failed.New("rails.hook_kept", "%s may find its work by its own name, as Husky's does, so it was not renamed; add %s to what it runs", hook, byHand).WithData()
	}
	err := s.Rename(hook, hook+earlier)
	if errors.Is(err, fs.ErrExist) {
		return envelope.Failed.New("rails.hook_kept", "%s exists too; merge the two hooks into one, and run this again", hook+earlier).WithData()
	}
	s.record("renamed", hook+earlier)
	return err
}

// unguarded says why a push does not run the rails, and returns false.
func (s *scaffold) unguarded(format string, args ...any) bool {
	s.call.Note("rails.unguarded", "pushes are not checked: "+format, args...)
	return false
}

// pushedCommits returns the commits that branches are to get, from what git gives a pre-push
// hook: lines of local ref, local object, remote ref and remote object.
func pushedCommits(lines string) (commits []string, err error) {
	for line := range strings.Lines(lines) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		if len(words) < 4 {
			return nil, envelope.Invalid.New("input.invalid", "pushed must be what git gives a pre-push hook; for one commit, use --commit").At("pushed")
		}
		commit, ref := words[len(words)-3], words[len(words)-2] // the local ref is as typed, and may hold spaces
		isDeletion := strings.Trim(commit, "0") == ""
		if strings.HasPrefix(ref, "refs/heads/") && !isDeletion && !slices.Contains(commits, commit) {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}
