package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// The scripts run in sandboxes. Whatever comes from a task reaches them as an argument.
// They exit with noForge if the forge does not answer or refuses, and can then be run again.
const (
	// startScript takes the forge's URL or "", the base, and a branch and a commit for each
	// dependency. The root of an empty repository is the same commit for every task.
	startScript = `url=$1 base=$2; shift 2; exec 3>&1 >&2
if [ -n "$url" ]; then git init -q; git fetch -q --no-tags "$url" "$base:refs/mosaic/base" || exit 75; fi
git checkout -q --detach "$(git rev-parse -q --verify 'refs/mosaic/base^{commit}' ||
	GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000' git -c user.name=mosaic -c user.email=mosaic@seat.invalid commit-tree -m Start "$(git mktree </dev/null)")"
while [ $# -gt 0 ]; do
	if [ -n "$url" ]; then git fetch -q --no-tags "$url" "refs/heads/$1" || exit 75; fi
	said=$(git merge -q --no-edit -m "Merge $1" "$2" 2>&1) || { echo "$said" | grep CONFLICT || echo "$said"; exit 1; }
	shift 2
done
git checkout -q -B start; git rev-parse HEAD >&3`
	// cloneScript takes the clean checkout, the branch, the forge's URL or "", and the runtime.
	cloneScript = `git clone -q --no-hardlinks "$1" .; git branch -q -m "$2"; git branch -q --unset-upstream; git remote remove origin
if [ -n "$3" ]; then git remote add origin "$3"; fi; shift 3; exec "$@"`
	// packScript takes the start and a message. It prints a bundle, or nothing if nothing has changed.
	packScript = `git add -A >&2; git diff --cached --quiet || git -c core.hooksPath=/dev/null commit -q -m "$2" >&2
[ "$(git rev-parse HEAD)" = "$1" ] || git bundle create -q - HEAD "^$1"`
	// takeScript takes the start, the branch and the forge's URL or "", and reads the bundle.
	// It prints the commit and the paths that it changes, each ended by a NUL.
	takeScript = `cat >.git/work.bundle; exec 3>&1 >&2
if [ -s .git/work.bundle ]; then
	git fetch -q --no-tags .git/work.bundle HEAD
	git merge-base --is-ancestor "$1" FETCH_HEAD || { echo "it does not build on the commit that it was given"; exit 1; }
	git checkout -q --detach FETCH_HEAD
fi
rm .git/work.bundle; git checkout -q -B "$2"
if [ -n "$3" ]; then git push -q "$3" "HEAD:refs/heads/$2" || exit 75; fi
printf '%s\0' "$(git rev-parse HEAD)" >&3; git diff -z --name-only --no-renames "$1" HEAD >&3`
)

const (
	noForge = 75
	// maxBundle bounds what one attempt may add to a repository.
	maxBundle = 1 << 30
	// maxFiles is how many of the changed paths are reported.
	maxFiles = 1000
)

func (a *attempt) makeBoxes(boundary seat.Boundary, dir string) error {
	env := []string{"MOSAIC_TASK=" + a.task.ID, "MOSAIC_ATTEMPT=" + strconv.Itoa(a.task.Failures+1)}
	a.clean = box{Worker: a.Worker, boundary: boundary, dir: filepath.Join(dir, "clean"), env: env, tasks: true}
	a.agent = box{Worker: a.Worker, boundary: boundary, dir: filepath.Join(dir, "agent"), env: env, tasks: true, readOnly: []string{a.clean.dir}}
	a.gates = a.agent
	a.gates.dir = filepath.Join(dir, "gates")
	return errors.Join(os.Mkdir(a.clean.dir, 0o700), os.Mkdir(a.agent.dir, 0o700), os.Mkdir(a.gates.dir, 0o700))
}

// branch is this claim's own, so that a worker that has lost its lease overwrites nothing. Git allows
// neither ":" nor ".." there. What stands for them is in no task's id, so no two tasks share a branch.
func (a *attempt) branch() string {
	return fmt.Sprintf("%s/%s-%d", a.Claim.Seat, strings.NewReplacer("..", ".,", ":", "=").Replace(a.task.ID), a.task.Claims)
}

func (a *attempt) instance() string {
	if forges := a.clean.boundary.Forges; a.task.Instance == "" && len(forges) == 1 {
		for only := range forges {
			return only
		}
	}
	return a.task.Instance
}

// forgeURL returns "" for a task that works on the local repository.
func (a *attempt) forgeURL() string {
	if a.task.Repo == "" {
		return ""
	}
	return a.clean.boundary.Forges[a.instance()] + "/" + a.task.Repo + ".git"
}

// prepare checks out the base, with the work of the completed dependencies merged in.
func (a *attempt) prepare(ctx context.Context) error {
	if a.task.Repo != "" && a.clean.boundary.Forges[a.instance()] == "" {
		return &setback{reason: "the task's instance must be one of mosaicd's forges, and be named if there are several"}
	}
	if err := a.mayPush(ctx); err != nil {
		return err
	}
	branches, merges, err := a.inherited(ctx)
	if err != nil {
		return err
	}
	if a.task.Repo == "" {
		if err := a.borrow(ctx, branches); err != nil {
			return err
		}
	}
	start, err := a.patiently(ctx, func() (string, error) {
		return a.clean.script(ctx, "check out the base and the dependencies' work", startScript, nil, nil, append([]string{a.forgeURL(), a.base()}, merges...)...)
	})
	a.start = strings.TrimSpace(start)
	return err
}

// inherited returns the branches of the completed dependencies, and each one followed by its
// commit. A dependency with no commit, such as an approval by hand, passes on those of its own.
func (a *attempt) inherited(ctx context.Context) (branches, merges []string, err error) {
	seen := map[string]bool{}
	for ids := slices.Clone(a.task.DependsOn); len(ids) > 0; ids = ids[1:] {
		if seen[ids[0]] {
			continue
		}
		seen[ids[0]] = true
		d, err := persist(ctx, a.Worker, brain.TaskView, brain.IDInput{ID: ids[0]})
		switch r := d.Result; {
		case err != nil:
			return nil, nil, err
		case d.Status != macp.Completed:
		case r != nil && r.Commit != "" && r.Branch != "" && d.Repo == a.task.Repo:
			branches, merges = append(branches, r.Branch), append(merges, r.Branch, r.Commit)
		default:
			ids = append(ids, d.DependsOn...)
		}
	}
	return branches, merges, nil
}

// base is the source of a refspec.
func (a *attempt) base() string {
	return "+" + cmp.Or(a.task.Base, "HEAD")
}

// patiently runs a script that may need the forge. The way there leads through mosaicd, whose
// restart must not cost an attempt, so it tries twice more, each time once mosaicd answers.
func (a *attempt) patiently(ctx context.Context, script func() (string, error)) (string, error) {
	for try := 1; ; try++ {
		out, err := script()
		if failure, ok := errors.AsType[*setback](err); !ok || failure.code != noForge || try == 3 {
			return out, err
		}
		if _, err := persist(ctx, a.Worker, coord.TaskHeartbeat, a.outcome.LeaseInput); err != nil {
			return "", err
		}
	}
}

// collect brings the agent's commits, and nothing else of its clone, into the clean checkout, and publishes them.
func (a *attempt) collect(ctx context.Context) error {
	bundle, err := os.Create(filepath.Join(filepath.Dir(a.clean.dir), "work.bundle"))
	if err != nil {
		return err
	}
	defer bundle.Close()
	if a.task.Runtime != "" {
		room := &bounded{bundle, maxBundle}
		_, err := a.agent.script(ctx, "commit the work", packScript, nil, room, a.start, a.task.Title)
		if room.left < 0 { // git knows only that its pipe broke
			return &setback{reason: "its commits are larger than 1 GiB; name what is built or downloaded in .gitignore, or split the task"}
		}
		if err != nil {
			return err
		}
	}
	listing, err := a.patiently(ctx, func() (string, error) {
		return a.clean.script(ctx, "take and push the work", takeScript, io.NewSectionReader(bundle, 0, maxBundle), nil, a.start, a.branch(), a.forgeURL())
	})
	if err == nil && a.task.Repo == "" {
		err = a.publish(ctx)
	}
	if err != nil {
		return err
	}
	names := strings.Split(strings.TrimSuffix(strings.ToValidUTF8(listing, "\uFFFD"), "\x00"), "\x00")
	a.outcome.Commit, a.outcome.Branch, a.outcome.FilesChanged = names[0], a.branch(), names[1:min(len(names), maxFiles+1)]
	a.outcome.FilesOmitted = len(names) - 1 - len(a.outcome.FilesChanged)
	return nil
}

// bounded fails a write past its limit.
type bounded struct {
	to   io.Writer
	left int
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.left -= len(p); b.left < 0 {
		return 0, io.ErrShortWrite
	}
	return b.to.Write(p)
}
