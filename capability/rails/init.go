package rails

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// InitInput says what to do about the hook.
type InitInput struct {
	NoHook bool `json:"noHook" role:"argument" help:"Install no pre-push hook"`
	Chain  bool `json:"chain" role:"argument" help:"If there is a pre-push hook already, rename it to pre-push.before-rails and run it first"`
}

// Initialized says what Init found and wrote.
type Initialized struct {
	// Guarded says that a push now runs the rails.
	Guarded bool      `json:"guarded"`
	Files   []Change  `json:"files"`
	Rails   []Summary `json:"rails"`
}

// Change is what became of one file: created, kept or renamed.
type Change struct {
	State string `json:"state" view:"column"`
	Path  string `json:"path" view:"flex"`
}

// Summary is a rail in one line.
type Summary struct {
	Name    string `json:"name" view:"column"`
	Command string `json:"command" view:"flex"`
}

// Init sets up a project's rails and its hook.
var Init = capability.Define(capability.Spec{
	ID: "rails.init", Summary: "Set up format, lint, type and test gates and a pre-push hook for a Go, Node or Python project",
	Description: "It writes " + Path + ", with the project's own scripts and tools where it has some. It overwrites nothing and installs no package. " +
		"Run it again in each new clone, for the hook.",
	Examples: []string{"mosaic rails init", "mosaic rails init --chain"},
	Effect:   capability.BoundedMutation, Idempotency: capability.ProviderNative,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true,
}, func(ctx context.Context, project Project, in InitInput) (Initialized, error) {
	s := &scaffold{Project: project, call: capability.Current(ctx)}
	file, err := s.rails()
	if err == nil && !in.NoHook {
		s.done.Guarded, err = s.hook(ctx, in.Chain)
	}
	for _, rail := range file.Rails {
		s.done.Rails = append(s.done.Rails, Summary{rail.Name, rail.Gate.Name()})
	}
	return s.done, err
})

// scaffold is one run of Init.
type scaffold struct {
	Project
	call *capability.Invocation
	done Initialized
}

// rails returns the project's File, which it writes if there is none.
func (s *scaffold) rails() (File, error) {
	file, err := Load(s.Tree().Files)
	if !errors.Is(err, fs.ErrNotExist) {
		s.record("kept", Path)
		return file, err
	}
	parts := detect(folder{s.Tree().Files, s.Installed})
	if len(parts) == 0 {
		return file, envelope.Invalid.New("rails.unknown_project",
			"there is no go.mod, package.json, pyproject.toml, setup.py or requirements.txt in the project's root or one folder below; add one, or write %s by hand", Path)
	}
	for _, p := range parts {
		if err := s.prepare(p); err != nil {
			return file, err
		}
	}
	file = fileFor(parts)
	text, err := json.Marshal(file, jsontext.WithIndent("  "))
	if err != nil {
		return file, err
	}
	return file, s.create(Path, string(text)+"\n", 0o644)
}

func (s *scaffold) prepare(p part) error {
	if p.install != "" {
		s.call.Note("rails.tools_missing", "some rails cannot run until you install their tools: %s", p.within(p.install))
	}
	for name, text := range p.files {
		if err := s.create(path.Join(p.dir, name), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (s *scaffold) create(path, text string, mode fs.FileMode) error {
	switch err := s.Create(path, []byte(text), mode); {
	case errors.Is(err, fs.ErrExist):
		s.record("kept", path)
	case err != nil:
		return err
	default:
		s.record("created", path)
	}
	return nil
}

func (s *scaffold) record(state, path string) {
	s.done.Files = append(s.done.Files, Change{state, path})
}
