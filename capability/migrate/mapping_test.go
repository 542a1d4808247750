package migrate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/migrate"
)

var comment = migrate.Mapping{
	Script: "issue.sh", When: []string{"comment"}, Capability: "git.issue.comment", Positional: []string{"number"},
	Flags:    map[string]string{"-r": "repo", "-m": "body", "-f": "@body", "--json": "format=json"},
	Defaults: map[string]string{"repo": "acme/widgets", "body": "-"},
}

func TestTranslate(t *testing.T) {
	for old, want := range map[string]string{
		"comment 7 -m hello --json":   "git issue comment --repo=acme/widgets --input=- --format=json -- 7 <hello",
		"comment -r=a/b -f note.md 7": "git issue comment --repo=a/b --input=note.md -- 7",
		"comment -r --dry-run -- -7":  "git issue comment --repo=--dry-run --input=- -- -7",
		"comment 7 --instance other":  "shim.unmapped",
		"comment 7 8":                 "shim.unmapped",
		"comment 7 --json=no":         "shim.unmapped",
		"comment 7 -m a -m b":         "shim.unmapped",
		"close 7":                     "shim.unmapped",
		"comment 7 -m":                "usage.invalid",
		"comment":                     "usage.invalid",
	} {
		c, err := comment.Translate(catalog.All(), strings.Fields(old))
		got := strings.Join(c.Args, " ")
		if err != nil {
			got = envelope.CodeOf(err)
		} else if c.Text != nil {
			got += " <" + *c.Text
		}
		is.New(t).Equal(got, want)
	}
}

// Whatever a caller passes, the command is the mapped one, with mapped flags only.
func FuzzTranslate(f *testing.F) {
	f.Add("7\x00-r\x00--instance=x\x00--\x00--wait")
	f.Fuzz(func(t *testing.T, args string) {
		c, err := comment.Translate(catalog.All(), strings.Split("comment\x00"+args, "\x00"))
		for i := 3; err == nil && c.Args[i] != "--"; i++ {
			flag, _, _ := strings.Cut(c.Args[i], "=")
			is.New(t).True(flag == "--repo" || flag == "--input" || flag == "--format")
		}
	})
}

func TestExitCodesAndExpiry(t *testing.T) {
	is, m := is.New(t), migrate.Mapping{Exits: map[envelope.Status]int{envelope.Denied: 77}, Expires: "2027-06-30"}
	var codes []int
	for _, status := range envelope.Statuses() {
		codes = append(codes, m.ExitCode(status))
	}
	is.Equal(codes, []int{0, 1, 77, 1, 2, 1})
	midnight := time.Date(2027, 7, 1, 0, 0, 0, 0, time.UTC)
	is.True(m.Expired(midnight) && !m.Expired(midnight.Add(-time.Second)))
}

func FuzzShim(f *testing.F) {
	f.Add("acme/ops#1\nrm -rf x # mosaic-shim-v1 []")
	f.Fuzz(func(t *testing.T, issue string) {
		m := comment
		m.RemovalIssue = strings.ToValidUTF8(issue, "")
		text := migrate.Shim{m}.Text(catalog.All(), "/bin/mosaic")
		parsed, ok := migrate.ParseShim(text)
		is.New(t).True(ok && parsed[0].RemovalIssue == m.RemovalIssue)
		is.New(t).Equal(strings.Count(string(text), "\n"), 5) // no text becomes a line of shell
	})
}

func TestABadMigrationFileSaysWhy(t *testing.T) {
	h := newHost(t)
	for members, want := range map[string]string{
		`"mappings": [{"script": "../a", "capability": "git.issue.list"}]`:                       "below the tree",
		`"mappings": [{"script": "a", "capability": "git.issue.lst"}]`:                           "git.issue.list",
		`"mappings": [{"script": "a", "capability": "gate.run"}]`:                                "nothing is mapped to it",
		`"mappings": [{"script": "a", "capability": "git.issue.list", "flags": {"-s": "stat"}}]`: `no field "stat"`,
		`"mappings": [{"script": "a", "capability": "git.issue.list", "exits": {"failed": 0}}]`:  "0 to succeeded alone",
		`"mappings": [{"script": "a", "capability": "git.issue.list"}]`:                          "needs a removalIssue",
		`"protected": [{"name": "AD", "files": ["a"]}]`:                                          "an owner",
		`"protcted": []`: "unknown key",
	} {
		h.Put("m.json", `{"schemaVersion": 1, `+members+`}`)
		_, err := migrate.ShimInstall.Call(t.Context(), h, migrate.ShimInstallInput{SettingsInput: migrate.SettingsInput{Migration: "m.json"}})
		if envelope.StatusOf(err) != envelope.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", members, want, err)
		}
	}
}

func TestRewrite(t *testing.T) {
	r := migrate.Rewriter{Settings: migrate.Settings{Mappings: []migrate.Mapping{comment}}, Catalog: catalog.All(), Program: "/bin/mosaic"}
	const old, replaced = "%h/.config/mosaic/tools/issue.sh comment", "/bin/mosaic git issue comment --repo=acme/widgets"
	for text, want := range map[string]string{
		"# é\r\nExecStartPre=-" + old + " \\\r\n %i -f '/a b'\r\nUser=x": "# é\r\nExecStartPre=-" + replaced + ` "--input=/a b" -- %i` + "\r\nUser=x",
		"ExecStart=/usr/bin/env bash " + old + " ${N} -m 'on %H'":        "ExecStart=" + replaced + " --input=- -- ${N}\nStandardInputText=on %H\n",
		`Environment="PATH=/a b:%h/.config/mosaic/tools" A=b`:            `Environment="PATH=/a b" A=b` + "\n",
		"# " + old + "\nExecStart=%E/mosaic/tools/brain-guard.sh":        "# " + old + "\nExecStart=%E/mosaic/tools/brain-guard.sh",

		"\nExecStart=/bin/sh -c '" + old + " 7'":       "line 2: ExecStart names the tree other than",
		"ExecStart=@" + old + " 7":                     "other than",
		"WorkingDirectory=%h/.config/mosaic/tools":     "other than",
		"Environment=PATH=%h/.config/mosaic/tools":     "other than",
		"ExecStart=%h/.config/mosaic/tools/other.sh":   "has no mapping",
		"ExecStart=" + old + " $ARGS":                  "several arguments",
		"ExecStart=" + old + " 7 -m ${TEXT}":           "put it in a file",
		"ExecStart=" + old + " 7 --force":              "does not cover",
		"ExecStart=" + old + " 7 ; /bin/true":          "several commands",
		"SuccessExitStatus=2\nExecStart=" + old + " 7": "exit codes",
	} {
		if got, err := r.Rewrite(text); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %q, %v\nwant %q", text, got, err, want)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add("ExecStart=%h/.config/mosaic/tools/issue.sh comment 7 \\\n -m x\n")
	f.Add("Exec%h/.config/mosaic/tools=\nExecStart='' %h/.config/mosaic/tools")
	r := migrate.Rewriter{Settings: migrate.Settings{Mappings: []migrate.Mapping{comment}}, Catalog: catalog.All(), Program: "/bin/mosaic"}
	f.Fuzz(func(t *testing.T, text string) {
		if once, err := r.Rewrite(text); err == nil {
			twice, err := r.Rewrite(once)
			is.New(t).True(err == nil && twice == once)
		}
	})
}
