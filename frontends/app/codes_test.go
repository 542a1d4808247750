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

	"github.com/mosaicstack/mosaic/capability/catalog"
)

// builtCodes holds each expression that builds a code from parts, and the codes that come of it.
var builtCodes = map[string]string{
	`kind+".not_found"`:         "mission.not_found project.not_found task.not_found",
	`field+".unknown"`:          "label.unknown milestone.unknown step.unknown workflow.unknown",
	`field+".ambiguous"`:        "label.ambiguous milestone.ambiguous",
	`"pr."+string(pull.State)`:  "pr.closed pr.merged",
	`"census."+string(outcome)`: "census.incomplete census.invalid",
}

// notACode matches the other strings that are shaped like a code.
var notACode = regexp.MustCompile(strings.Join([]string{
	`\.(age|bundle|cfg|cjs|conf|csv|db|git|json|key|lock|md|mod|ndjson|pem|py|sh|sock|svg|toml|txt)$`,          // files
	`^(broker\.(credential|socket|url)|credentials\..*|fleet\.socket|instances\..*|scope\..*|user\.timezone)$`, // keys of documents
	`^(.|hnsw|mosaic|server|service|url)\.`,                                 // columns, cookies and attributes of spans
	`^(task\.(assigned|completed|escalated|failed|started)|coord\.upkeep)$`, // events and jobs
}, "|"))

// productSources returns the product's Go files, without the lines that are comments.
func productSources(t *testing.T) (sources []string) {
	root, comment := os.DirFS("../.."), regexp.MustCompile(`(?m)^\s*//.*`)
	other := regexp.MustCompile(`_test\.go|test/|^examples/|^frontends/(bench|e2e|internal/(cases|sample))/|^\.`)
	is.New(t).NoErr(fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || other.MatchString(path) {
			return err
		}
		source, err := fs.ReadFile(root, path)
		sources = append(sources, comment.ReplaceAllString(string(source), ""))
		return err
	}))
	return sources
}

// allCodes returns each diagnostic code, with the verdicts that it is seen to be made with. Any
// string of that shape counts unless it is known to be something else, so that none is missed.
func allCodes(t *testing.T) map[string][]string {
	const maker = `(?:(Invalid|Denied|Failed|Uncertain|Unavailable)\.New|\.Note|\.Unreadable)\(\s*`
	made := regexp.MustCompile(maker + `("[^"]*"|[^,\n]*(?:\+|Sprint)[^,\n]*),`)
	shaped := regexp.MustCompile(`"([a-z]+\.[a-z_]+)"`)
	codes, others := map[string][]string{}, map[string]bool{}
	for _, d := range catalog.All().All() {
		others[d.ID] = true
	}
	for _, source := range productSources(t) {
		for _, match := range shaped.FindAllStringSubmatch(source, -1) {
			if code := match[1]; !others[code] && !notACode.MatchString(code) {
				codes[code] = append(codes[code], "")
			}
		}
		for _, match := range made.FindAllStringSubmatch(source, -1) {
			spelled := strings.Trim(match[2], `"`)
			if len(spelled) != len(match[2])-2 {
				if spelled = builtCodes[match[2]]; spelled == "" {
					t.Errorf("%s builds a code; spell it out, or add it to builtCodes", match[2])
				}
			}
			for code := range strings.FieldsSeq(spelled) {
				codes[code] = append(codes[code], match[1])
			}
		}
	}
	return codes
}

// A code that is renamed or removed shows up as a diff of the snapshot.
func TestCodesFollowOneScheme(t *testing.T) {
	codes := allCodes(t)
	verdictOf := map[string]string{
		"not_found": "Failed", "exists": "Failed", "conflict": "Failed", "invalid": "Invalid",
		"not_owner": "Denied", "broker_only": "Denied", "unreachable": "Unavailable", "needs_broker": "Unavailable",
	}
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

func TestWhatForceWouldReplaceIsFailed(t *testing.T) {
	refusal := regexp.MustCompile(`(Invalid|Denied|Uncertain|Unavailable)\.New\(.*pass --force`)
	for _, source := range productSources(t) {
		is.New(t).Equal(refusal.FindString(source), "")
	}
}
