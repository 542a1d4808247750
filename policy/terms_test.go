package policy_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/policy"
)

func TestCheckRefusesTermsThatWouldMislead(t *testing.T) {
	for terms, want := range map[string]string{
		`["egress.connect"]`: "name the hosts",
		`["egress.*"]`:       "grants nothing",
		`["egress.connect"], "scope": {"host": ["a.test:443"]}`:            "no scheme, port",
		`["git.repo.push"], "permits": ["tag"]`:                            "is no permit",
		`["git.repo.fetch"], "permits": ["tags"]`:                          "applies only to",
		`["git.repo.push"], "approvalExpires": "5m"`:                       "approvalExpires",
		`["git.repo.push"], "approval": true, "approvalExpires": "a week"`: "approvalExpires",
	} {
		var doc policy.Document
		is.New(t).NoErr(json.Unmarshal([]byte(`{"schemaVersion": 1, "grants": [{"lanes": ["*"], "capabilities": `+terms+`}]}`), &doc))
		if err := policy.Check(doc, catalog.All().Subjects()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", terms, want, err)
		}
	}
}
