package manual_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/mosaicstack/mosaic/adapter/tmux"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/capability/prd"
	"github.com/mosaicstack/mosaic/capability/rails"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// parsers reads a sample as the product does, by the kind that its fence names.
var parsers = map[string]func(t *testing.T, text string) error{
	"registry": inHome("config.json", validateRegistry),
	"topology": inHome("topology.json", validateRegistry),
	"prompts": inHome("prompts.json", func(_ *testing.T, h *mosaictest.Harness) error {
		return errorOf(tmux.LoadPrompts(h.Host))
	}),
	"migration": inHome("migration.json", func(t *testing.T, h *mosaictest.Harness) error {
		return errorOf(migrate.CensusRun.Call(t.Context(), h, migrate.CensusInput{Roots: []string{h.Dir}}))
	}),
	"policy": parsePolicy,
	"grant": func(t *testing.T, text string) error {
		return parsePolicy(t, `{"schemaVersion": 1, "grants": [`+text+`]}`)
	},
	"mission": parseMission,
	"task":    func(_ *testing.T, text string) error { return errorOf(macp.ParseTask([]byte(text))) },
	"rails": func(_ *testing.T, text string) error {
		return errorOf(rails.Load(fstest.MapFS{rails.Path: {Data: []byte(text)}}))
	},
	"prd":         parseRequirements,
	"mcp":         parseMCPServers,
	"envelope":    strictly[envelope.Result[git.Posted]],
	"comments":    strictly[[]git.Remark],
	"deprecation": strictly[migrate.Deprecation],
}

func errorOf[T any](_ T, err error) error { return err }

func strictly[T any](_ *testing.T, text string) error { return textfile.JSON([]byte(text), new(T)) }

// inHome saves a sample in the configuration folder, and has read load it.
func inHome(name string, read func(*testing.T, *mosaictest.Harness) error) func(*testing.T, string) error {
	return func(t *testing.T, text string) error {
		h := mosaictest.New(t)
		h.WriteFile(h.Host.ConfigDir()+"/"+name, text)
		return read(t, h)
	}
}

func validateRegistry(t *testing.T, h *mosaictest.Harness) error {
	return errorOf(setup.RegistryValidate.Call(t.Context(), h, capability.None{}))
}

func parsePolicy(_ *testing.T, text string) error {
	var doc policy.Document
	if err := textfile.JSON([]byte(text), &doc); err != nil {
		return err
	}
	return policy.Check(doc, catalog.All().Subjects())
}

func parseMission(_ *testing.T, text string) error {
	var file coord.MissionFile
	if err := textfile.JSON([]byte(text), &file); err != nil {
		return err
	}
	return errorOf(file.Plan())
}

func parseRequirements(_ *testing.T, text string) error {
	doc, err := prd.Parse([]byte(text))
	if problems := doc.Problems(); err == nil && len(problems) > 0 {
		return fmt.Errorf("%v", problems)
	}
	return err
}

// parseMCPServers checks the command with which a client would start mosaic.
func parseMCPServers(t *testing.T, text string) error {
	var file struct {
		Servers map[string]struct {
			Command string   `json:"command"`
			Args    []string `json:"args"`
		} `json:"mcpServers"`
	}
	if err := textfile.JSON([]byte(text), &file); err != nil {
		return err
	}
	servers := slices.Collect(maps.Values(file.Servers))
	if len(servers) != 1 || servers[0].Command != "mosaic" {
		return errors.New("it must start one server, which is mosaic")
	}
	return checkMosaic(t, servers[0].Args, true)
}
