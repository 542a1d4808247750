package brain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/registry"
)

// The limits of a plan.
const (
	MaxTasks        = 10_000
	MaxDependencies = 1000
	MaxGates        = 50
	MaxAttempts     = 100
	maxTitle        = 256
	maxKey          = 64
	// DefaultAttempts is how often a task is tried unless it says otherwise.
	DefaultAttempts = 3
)

// CommandRuntime runs a task's command with sh. Any other runtime is an agent harness.
const CommandRuntime = "command"

// Source is the repository that a task works on. Without a Repo, it is the worker's own.
type Source struct {
	Instance string `json:"instance,omitzero" role:"argument" help:"Forge instance of the repository (default: the only one)"`
	Repo     string `json:"repo,omitzero" role:"argument" help:"Repository to work on, as owner/name (default: the worker's)"`
	Base     string `json:"base,omitzero" role:"argument" help:"Branch to start from (default: the repository's own)"`
}

// Canonicalize implements capability.Canonicalizer.
func (s *Source) Canonicalize() (err error) {
	if s.Instance = strings.ToLower(s.Instance); s.Repo != "" {
		s.Repo, err = git.CanonicalRepo(s.Repo)
	}
	return envelope.Join(err, git.CheckRef("base", s.Base))
}

func check(ok bool, field, rule string) error {
	if ok {
		return nil
	}
	return capability.Field{Name: field}.Invalid(rule)
}

// CheckTitle trims a title, and refuses one that a list could not show.
func CheckTitle(title *string) error {
	*title = strings.TrimSpace(*title)
	ok := *title != "" && len([]rune(*title)) <= maxTitle && !strings.ContainsFunc(*title, func(c rune) bool { return c < ' ' })
	return check(ok, "title", fmt.Sprintf("must be one line of 1 to %d characters, with no tab or other control character", maxTitle))
}

// CheckWork is macp's Normalize with what dispatch adds: a known runtime, and the limits.
// It puts missionGates after the task's own, unless the task is done by hand: passing them would complete it undone.
func CheckWork(t *macp.Task, missionGates ...macp.Gate) error {
	if t.Runtime = strings.ToLower(strings.TrimSpace(t.Runtime)); t.Command != "" {
		t.Runtime = cmp.Or(t.Runtime, CommandRuntime)
	}
	t.Schema, t.Command = "", strings.ReplaceAll(t.Command, "\r\n", "\n")
	t.DependsOn = slices.Compact(slices.Sorted(slices.Values(t.DependsOn)))
	if (Task{Task: *t}).Runnable() {
		t.QualityGates = slices.Concat(t.QualityGates, missionGates)
	}
	if len(t.QualityGates) == 0 {
		t.QualityGates = nil
	}
	if err := CheckTitle(&t.Title); err != nil {
		return err
	}
	return envelope.Join(t.Normalize(),
		check(slices.Contains([]string{"", CommandRuntime, "claude", "codex", "pi"}, t.Runtime), "runtime", "must be command, claude, codex or pi"),
		check((t.Runtime == CommandRuntime) == (strings.TrimSpace(t.Command) != ""), "command", "goes with the runtime command, and only with that"),
		check(len(t.DependsOn) <= MaxDependencies, "depends_on", fmt.Sprint("must name at most ", MaxDependencies, " tasks")),
		check(len(t.QualityGates) <= MaxGates, "quality_gates", fmt.Sprint("must hold at most ", MaxGates, " gates")),
		check(fitsShell(t.Command), "command", commandRule),
		check(!slices.ContainsFunc(t.QualityGates, func(g macp.Gate) bool { return !fitsShell(g.Command) }), "quality_gates", commandRule),
		check(t.MaxAttempts <= MaxAttempts, "max_attempts", fmt.Sprint("must be at most ", MaxAttempts)),
	)
}

const commandRule = "must keep to commands of at most 64 KiB with no NUL; put a longer one in a script"

func fitsShell(command string) bool {
	return len(command) <= 64<<10 && !strings.Contains(command, "\x00")
}

// CheckKey refuses a name that cannot be a task's within its mission.
func CheckKey(field, key string) error {
	return check(envelope.ValidID(key) && len(key) <= maxKey, field, fmt.Sprintf("must be 1 to %d letters, digits or . _ : - and start with a letter or digit", maxKey))
}

// CheckSite lowers the case of a site's name, which may be empty.
func CheckSite(site *string) error {
	*site = strings.ToLower(*site)
	return check(*site == "" || registry.ValidInstanceName(*site), "site", "must be "+registry.InstanceNameRule)
}

// CheckGraph follows the dependencies of the tasks named in roots, and refuses one that is
// unknown or leads back to itself. dependencies returns ErrMissing for an unknown task.
func CheckGraph(roots []string, dependencies func(id string) ([]string, error)) error {
	var path []string
	open := map[string]bool{} // false once all that lies behind a task is checked
	var visit func(id string) error
	visit = func(id string) error {
		if onPath, seen := open[id]; onPath {
			cycle := slices.Concat(path[slices.Index(path, id):], []string{id})
			return envelope.Invalid.New("task.cycle", "these tasks would wait for each other: %.600s; remove one of the dependencies", strings.Join(cycle, " -> ")).At("depends_on")
		} else if seen {
			return nil
		}
		next, err := dependencies(id)
		if errors.Is(err, ErrMissing) && len(path) > 0 {
			return unknownDependency(path[len(path)-1], id)
		}
		path, open[id] = append(path, id), true
		for i := 0; i < len(next) && err == nil; i++ {
			err = visit(next[i])
		}
		path, open[id] = path[:len(path)-1], false
		return err
	}
	for _, id := range roots {
		if err := visit(id); err != nil {
			return err
		}
	}
	return nil
}

func unknownDependency(task, dependency string) error {
	return envelope.Invalid.New("task.unknown_dependency", "%s depends on %.130q, which is no task of the same mission; correct the name, or add that task", task, dependency).At("depends_on")
}
