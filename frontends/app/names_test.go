package app_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/frontends/app"
)

func TestFlagsAndFieldsFollowOneScheme(t *testing.T) {
	instead := map[string]string{"lines": "tail", "replace": "force", "overwrite": "force", "yes": "force", "count": "limit", "drop": "remove"}
	kinds := map[string]capability.Kind{}
	for _, d := range catalog.All().All() {
		if verb := d.ID[strings.LastIndex(d.ID, ".")+1:]; (verb == "edit" || verb == "update") && (verb == "edit") != strings.HasPrefix(d.ID, "git.") {
			t.Errorf("%s: the verb is edit on a forge, and update elsewhere", d.ID)
		}
		macp := strings.HasPrefix(d.ID, "brain.") || strings.HasPrefix(d.ID, "coord.")
		for _, f := range d.Fields() {
			if spelling := map[bool]string{true: `^[a-z_]+$|^dryRun$`, false: `^[a-z][A-Za-z]*$`}[macp]; !regexp.MustCompile(spelling).MatchString(f.Name) {
				t.Errorf("%s: the field %s does not match %s", d.ID, f.Name, spelling)
			}
			if f.Role == capability.Input || f.Positional {
				continue
			}
			if usual := instead[strings.Split(f.Flag, "-")[0]]; usual != "" {
				t.Errorf("%s: other commands spell --%s as --%s", d.ID, f.Flag, usual)
			}
			if slices.Contains([]string{"limit", "all", "force", "follow", "timeout", "grace", "tail", "since", "until", "repo", "seat"}, f.Flag) {
				if kind, seen := kinds[f.Flag]; seen && kind != f.Kind {
					t.Errorf("%s: --%s is of another kind than elsewhere", d.ID, f.Flag)
				}
				kinds[f.Flag] = f.Kind
			}
		}
	}
}

func TestNoCommandTakesAFolderAsItsRepo(t *testing.T) {
	for _, command := range app.Commands() {
		var flags pflag.FlagSet
		command.Setup(&flags)
		if repo := flags.Lookup("repo"); repo != nil && !strings.Contains(repo.Usage, "owner/name") {
			t.Errorf("%s: --repo takes owner/name everywhere else", command.Path)
		}
	}
}
