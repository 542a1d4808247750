package migrate_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/legacy/legacytest"
	"github.com/mosaicstack/mosaic/adapter/systemd/systemdtest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/capability/migrate/reference"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/registry"
)

// host is a legacy home, with a client in it.
type host struct {
	legacytest.Home
	*mosaic.Client
	t *testing.T
}

func newHost(t *testing.T) host {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	is.New(t).NoErr(err)
	h := host{Home: legacytest.Write(t, dir+"/home", "acme/widgets"), t: t}
	h.Put(".standins/systemd-analyze", systemdtest.Analyze)
	h.Put(".standins/mosaic", "#!/bin/sh\n")
	return h.with()
}

// with returns the host with a client that has other ports.
func (h host) with(ports ...capability.Provider) host {
	var err error
	h.Client, err = mosaic.Open(h.t.Context(), mosaic.WithDir(h.Dir), mosaic.WithPorts(ports...),
		mosaic.WithHost(registry.HostFrom([]string{"HOME=" + h.Dir, "PATH=" + h.PATH()})))
	is.New(h.t).NoErr(err)
	return h
}

func (h host) census() (migrate.Report, error) {
	res, err := migrate.CensusRun.Call(h.t.Context(), h, migrate.CensusInput{Roots: []string{h.Dir}, NoSystem: true, Host: "web-1"})
	return res.Data, err
}

// report takes the census, and saves it in the home as a user would.
func (h host) report() migrate.MergeInput {
	r, err := h.census()
	is.New(h.t).NoErr(err)
	data, _ := json.Marshal(r)
	h.Put("web-1.json", string(data))
	return migrate.MergeInput{Reports: []string{h.Path("web-1.json")}, Hosts: []string{"web-1"}}
}

func TestCensusOfALegacyHome(t *testing.T) {
	is, h := is.New(t), newHost(t)
	h.report() // neither a saved report nor the framework's files are callers
	_, err := install.Install.Call(t.Context(), h, capability.None{})
	is.NoErr(err)
	r, err := h.census()
	is.NoErr(err)
	var got []string
	for _, f := range r.Findings {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s:%d %s %s %v %s", strings.TrimPrefix(f.File, h.Dir+"/"), f.Line, f.Group, f.Script, f.Caller, f.Replacement)))
	}
	is.Equal(strings.Join(got, "\n"), `.bash_history:2 direct-agent-commands git/issue-comment.sh true mosaic git issue comment
.bashrc:1 launchers-and-provisioning git true
.claude/hooks/guard.sh:2 hooks-and-harness brain/guard-paths.sh false
.claude/settings.json:2 hooks-and-harness tmux/agent-send.sh true mosaic comms message send
.config/mosaic/skills/triage/SKILL.md:3 skills-and-guides git/issue-list.sh true mosaic git issue list
.config/mosaic/tools/fleet/fleet-doctor.state:1 tool-to-tool fleet/fleet-doctor.sh false
.config/mosaic/tools/git/issue-list.sh:2 tool-to-tool _lib/common.sh false
.config/mosaic/tools/git/issues:0 tool-to-tool git/issue-list.sh false mosaic git issue list
.config/mosaic/tools/git/pr-merge.sh:2 tool-to-tool ci/queue-wait.sh false
.config/systemd/user/ad-report.service:3 units-and-timers tmux/agent-send.sh true mosaic comms message send
.config/systemd/user/issue-digest.service:6 units-and-timers git true
.config/systemd/user/issue-digest.service:7 units-and-timers git/issue-list.sh true mosaic git issue list
bin/issues:0 launchers-and-provisioning git/issue-list.sh true mosaic git issue list
src/widgets/.git/config:2 hooks-and-harness git/credential-helper.sh true
src/widgets/.woodpecker/release.yml:3 tests-and-ci ci/queue-wait.sh true
src/widgets/local/nightly.py:1 production git/pr-merge.sh true mosaic git pr merge
crontab:1 units-and-timers m365/ad-status.sh true`)
	is.True(r.Valid && r.Complete && r.Callers == legacytest.Callers && r.Outcome == migrate.HasCallers)
	left, _ := filepath.Glob(h.Path(".mosaic-census-*"))
	is.Equal(len(left), 0) // the plant is gone
	again, _ := h.census()
	is.True(again.Valid && again.Plant != r.Plant) // and the next run has another
}

func TestABrokenDetectorMakesTheCensusInvalid(t *testing.T) {
	distort := func(change func(reference.Reference) []reference.Reference) reference.Detector {
		return func(r io.Reader, buffer []byte, found func(reference.Reference)) error {
			return reference.Detect(r, buffer, func(ref reference.Reference) {
				for _, ref := range change(ref) {
					found(ref)
				}
			})
		}
	}
	type refs = []reference.Reference
	for name, detector := range map[string]reference.Detector{
		"blind":         distort(func(reference.Reference) refs { return nil }),
		"wrong line":    distort(func(ref reference.Reference) refs { ref.Line++; return refs{ref} }),
		"another plant": distort(func(ref reference.Reference) refs { ref.Script = "0" + ref.Script; return refs{ref} }),
		"blind to one spelling": func(r io.Reader, buffer []byte, found func(reference.Reference)) error {
			text, _ := io.ReadAll(r)
			return reference.Detect(strings.NewReader(strings.ReplaceAll(string(text), `\/`, " ")), buffer, found)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := newHost(t).with(capability.Supply(detector)).census()
			is.New(t).Equal(envelope.CodeOf(err), "census.unproven")
			is.New(t).Equal(r.Outcome, migrate.Invalid)
		})
	}
}

func TestIgnoringEverythingIsInvalid(t *testing.T) {
	h := newHost(t)
	h.Declare(`"ignore": ["~/"]`)
	_, err := h.census()
	is.New(t).Equal(envelope.CodeOf(err), "census.unproven")
}

func TestAnUnreadableCrontabIsIncomplete(t *testing.T) {
	h := newHost(t)
	h.Put(".standins/crontab", "#!/bin/sh\necho 'Permission denied' >&2; exit 1\n")
	r, err := h.census()
	is.New(t).True(envelope.CodeOf(err) == "census.incomplete" && r.Outcome == migrate.Incomplete && r.Unreadable[0].File == "crontab")
}

func TestCensusFollowsLinksOutOfTheRootOnce(t *testing.T) {
	is, h := is.New(t), newHost(t)
	h.Put("../dotfiles/zshrc", "~/.config/mosaic/tools/a.sh\n")
	h.Put("logs/old.log", "~/.config/mosaic/tools/a.sh\n")
	h.Put(".mosaic-census-"+strings.Repeat("0", 32)+"/caller", "~/.config/mosaic/tools/of-a-killed-run.sh\n")
	h.Declare(`"ignore": ["*.log"]`)
	for link, target := range map[string]string{".zshrc": "../dotfiles/zshrc", "dotfiles": "../dotfiles", "up": "..", "loop": "loop", "alias": "bin/issues"} {
		is.NoErr(os.Symlink(target, h.Path(link)))
	}
	r, err := h.census()
	is.NoErr(err)
	is.Equal(r.Callers, legacytest.Callers+2) // zshrc and alias
	left, _ := filepath.Glob(h.Path(".mosaic-census-*"))
	is.Equal(len(left), 0)
}

func TestCensusCountsWhatItDoesNotList(t *testing.T) {
	is, h := is.New(t), newHost(t)
	for over := range 2 {
		h.Put("many", strings.Repeat("~/.config/mosaic/tools/a.sh\n", migrate.MaxPerFile+over))
		r, err := h.census()
		is.NoErr(err)
		is.Equal(r.Callers, legacytest.Callers+migrate.MaxPerFile+over)
		is.Equal(r.Omitted, over)
	}
}

func TestMergeIsZeroOnlyIfEveryHostIs(t *testing.T) {
	now := time.Now()
	zero := func(host string) migrate.Report {
		return migrate.Report{Host: host, Valid: true, Complete: true, WholeHome: true, Plant: host, StartedAt: now.Add(-time.Minute)}
	}
	for i, c := range []struct {
		want  migrate.Outcome
		spoil func(*migrate.Report)
	}{
		{migrate.Zero, func(r *migrate.Report) { r.Host = "B" }},
		{migrate.Missing, func(r *migrate.Report) { r.Host = "a" }},
		{migrate.Invalid, func(r *migrate.Report) { r.Valid, r.Outcome = false, migrate.Zero }},
		{migrate.Incomplete, func(r *migrate.Report) { r.Complete = false }},
		{migrate.Incomplete, func(r *migrate.Report) { r.WholeHome = false }},
		{migrate.Stale, func(r *migrate.Report) { r.StartedAt = now.Add(-2 * time.Hour) }},
		{migrate.Stale, func(r *migrate.Report) { r.StartedAt = now.Add(time.Hour) }},
		{migrate.HasCallers, func(r *migrate.Report) { r.Callers = 1 }},
		{migrate.HasCallers, func(r *migrate.Report) { r.Findings = []migrate.Finding{{Caller: true}} }},
	} {
		b := zero("b")
		c.spoil(&b)
		merged, err := migrate.Merge([]string{"a", "b"}, []migrate.Report{zero("a"), b}, now, time.Hour)
		if got := merged.Hosts[len(merged.Hosts)-1].Outcome; got != c.want || merged.Zero != (c.want == migrate.Zero) || merged.Zero != (err == nil) {
			t.Errorf("case %d: want %s, got %v and %v", i, c.want, merged, err)
		}
	}
	copied := zero("a")
	copied.Host = "b"
	for code, hosts := range map[string][]string{"census.no_hosts": nil, "census.undeclared": {"a"}, "census.copied": {"a", "b"}} {
		_, err := migrate.Merge(hosts, []migrate.Report{zero("a"), copied}, now, time.Hour)
		is.New(t).Equal(envelope.CodeOf(err), code)
	}
}

func TestCheckFailsOnlyOnANewCaller(t *testing.T) {
	is, h := is.New(t), newHost(t)
	check := func(in migrate.CheckInput) (migrate.Checked, error) {
		in.Root = "src/widgets"
		res, err := migrate.CensusCheck.Call(t.Context(), h, in)
		return res.Data, err
	}
	_, err := check(migrate.CheckInput{})
	is.Equal(envelope.CodeOf(err), "census.new_caller")
	known := migrate.CheckInput{Baseline: "src/widgets/callers.json"}
	_, err = check(migrate.CheckInput{Baseline: known.Baseline, Accept: true})
	is.NoErr(err)

	h.Put("src/widgets/package.json", "{}")
	_, err = check(migrate.CheckInput{Baseline: "src/widgets/package.json", Accept: true})
	is.True(envelope.StatusOf(err) == envelope.Invalid && h.Text("src/widgets/package.json") == "{}")

	const file = "src/widgets/.woodpecker/release.yml"
	h.Put(file, "# It has moved down a line.\n"+h.Text(file))
	_, err = check(known)
	is.NoErr(err)
	h.Put(file, h.Text(file)+"~/.config/mosaic/tools/ci/queue-wait.sh\n")
	checked, err := check(known)
	is.Equal(envelope.StatusOf(err), envelope.Failed)
	is.True(len(checked.New) == 1 && checked.New[0].File == ".woodpecker/release.yml")
}

func TestPlan(t *testing.T) {
	is, h := is.New(t), newHost(t)
	res, err := migrate.Plan.Call(t.Context(), h, migrate.PlanInput{Reports: h.report().Reports})
	is.NoErr(err)
	var got []string
	for _, s := range res.Data.Steps {
		got = append(got, fmt.Sprint(s.Wave, " ", s.Script, " ", s.BrokerOnly, " ", s.Protected))
	}
	is.Equal(slices.Compact(got), []string{
		"1 git/issue-list.sh false []",
		"2 tmux/agent-send.sh false []", "2 tmux/agent-send.sh false [AD report (held by Peggy)]", "2 ci/queue-wait.sh false []",
		"3 git/issue-comment.sh false []",
		"4 git/credential-helper.sh false []", "4 m365/ad-status.sh false [AD report (held by Peggy)]",
		"5 git false []", "5 git/pr-merge.sh true []",
	})
	is.Equal(res.Data.Held, 2)
}

func TestDeclaredConsumersOutsideTheHomeAreRead(t *testing.T) {
	is, h := is.New(t), atZero(t)
	h.Put("../srv/billing/job.sh", "~/.config/mosaic/tools/a.sh\n")
	h.Put("../opt/eu/report.sh", "~/.config/mosaic/tools/a.sh\n")
	h.Put("../undeclared.sh", "~/.config/mosaic/tools/a.sh\n")
	h.Declare(fmt.Sprintf(`"production": [%q, %q, %q, "/*.cgi"]`, h.Path("../srv/billing"), h.Path("../opt/*/report.sh"), h.Path("../missing")))
	r, err := h.census()
	is.NoErr(err)
	is.Equal(r.Callers, 2)
}

func TestOneMachineCannotReportForTwoHosts(t *testing.T) {
	is, h := is.New(t), atZero(t)
	first, _ := h.census()
	second, _ := h.census()
	first.Boot, second.Boot, second.Host = "1", "1", "web-2"
	_, err := migrate.Merge([]string{"web-1", "web-2"}, []migrate.Report{first, second}, time.Now(), time.Hour)
	is.Equal(envelope.CodeOf(err), "census.copied")
	second.Boot = "2" // another machine of the same name
	_, err = migrate.Merge([]string{"web-1", "web-2"}, []migrate.Report{first, second}, time.Now(), time.Hour)
	is.NoErr(err)
}
