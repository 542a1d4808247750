package app_test

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
)

// spelledCodes returns each diagnostic code that the product spells out, with the verdicts that it is made with.
func spelledCodes(t *testing.T) map[string][]string {
	made := regexp.MustCompile(`(?:(Invalid|Denied|Failed|Uncertain|Unavailable)\.New\(\s*|(?:Note|Unreadable|Unavailable|warning|problem)\(|[cC]ode\w* *[:=] *)"([a-z]+\.[^"\s]+)"`)
	root, codes := os.DirFS("../.."), map[string][]string{}
	is.New(t).NoErr(fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path[0] == '.' || !strings.HasSuffix(path, ".go") || regexp.MustCompile(`_test\.go|test/|^examples/`).MatchString(path) {
			return err
		}
		source, err := fs.ReadFile(root, path)
		for _, match := range made.FindAllStringSubmatch(string(source), -1) {
			codes[match[2]] = append(codes[match[2]], match[1])
		}
		return err
	}))
	return codes
}

// A code that is renamed or removed shows up as a diff of the snapshot.
func TestCodesFollowOneScheme(t *testing.T) {
	codes := spelledCodes(t)
	verdictOf := map[string]string{"not_found": "Failed", "exists": "Failed", "conflict": "Failed", "invalid": "Invalid", "unreachable": "Unavailable"}
	for code, verdicts := range codes {
		_, reason, _ := strings.Cut(code, ".")
		if !regexp.MustCompile(`^[a-z]+(_[a-z0-9]+)*$`).MatchString(reason) || strings.Contains(reason, "canceled") {
			t.Errorf("%s is not spelled as area.reason_in_words", code)
		}
		if want := verdictOf[reason]; want != "" && slices.ContainsFunc(verdicts, func(v string) bool { return v != "" && v != want }) {
			t.Errorf("%s is %v, but every other .%s is %s", code, verdicts, reason, want)
		}
	}
	golden(t, "testdata/codes", map[string]string{"codes.txt": strings.Join(slices.Sorted(maps.Keys(codes)), "\n") + "\n"})
}

func TestFlagsAndFieldsFollowOneScheme(t *testing.T) {
	instead := map[string]string{"lines": "tail", "replace": "force", "overwrite": "force", "yes": "force", "count": "limit", "drop": "remove"}
	kinds := map[string]capability.Kind{}
	for _, d := range catalog.All().All() {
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
