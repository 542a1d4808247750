package fleetcomms_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// fleet is orch-01@homelab and vision@usc, who know each other, and a person's checkout.
type fleet struct {
	t                    *testing.T
	remote               string
	homelab, usc, person *mosaictest.Harness
	orch, vision         capability.Invoker
}

func newFleet(t *testing.T, homelab ...mosaictest.Option) (*is.I, fleet) {
	t.Parallel()
	f := fleet{t: t, remote: newRemote(t), person: mosaictest.New(t)}
	f.homelab, f.usc = newSite(t, "homelab", f.remote, homelab...), newSite(t, "usc", f.remote)
	f.orch, f.vision = f.homelab.Seat("orch-01", policy.Implementer), f.usc.Seat("vision", policy.Implementer)
	f.list(f.vision)
	f.list(f.orch)
	f.person.Git("init", "--quiet")
	return is.New(t), f
}

func must[In, Out any](f fleet, c capability.Capability[In, Out], as capability.Invoker, in In) envelope.Result[Out] {
	f.t.Helper()
	res, err := c.Call(f.t.Context(), as, in)
	if err != nil {
		f.t.Fatal(c.ID, res.Diagnostics)
	}
	return res
}

func (f fleet) list(as capability.Invoker) envelope.Result[capability.List[comms.Summary]] {
	f.t.Helper()
	return must(f, comms.MessageList, as, comms.ListInput{Unread: true, Page: capability.Everything})
}

func (f fleet) previews() (previews []string) {
	f.t.Helper()
	for _, m := range f.list(f.vision).Data.Items {
		previews = append(previews, m.Preview)
	}
	return previews
}

func (f fleet) send(body string) comms.Receipt {
	f.t.Helper()
	return must(f, comms.MessageSend, f.orch, comms.SendInput{Address: "vision@usc", Body: capability.Private(body)}).Data
}

// commit pushes files to main, as a person would.
func (f fleet) commit(files map[string]string) {
	for path, content := range files {
		f.person.WriteFile(path, content)
	}
	f.person.Git("add", "--all")
	f.person.Git("commit", "--quiet", "--message", "Mail")
	f.person.Git("push", "--quiet", "--force", f.remote, "main")
}

// added returns each path that any commit added, as often as one did.
func (f fleet) added(folder string) []string {
	return strings.Fields(f.person.Git("--git-dir", f.remote, "log", "--all", "--format=", "--name-only", "--", folder))
}

// offline moves the remote away, and returns what brings it back.
func (f fleet) offline() (restore func()) {
	is.New(f.t).NoErr(os.Rename(f.remote, f.remote+".away"))
	return func() { is.New(f.t).NoErr(os.Rename(f.remote+".away", f.remote)) }
}

const handWritten = "sites/usc/20260827T004509Z__to-vision__from-homelab.orch-01__683e4c.md"

func TestWritesTheSharedLayout(t *testing.T) {
	is, f := newFleet(t)
	id := f.send("Hello").ID
	must(f, comms.MessageAck, f.vision, comms.IDInput{ID: id})
	files := f.added("sites")
	is.Equal(len(files), 1)
	is.True(regexp.MustCompile(`^sites/usc/\d{8}T\d{6}Z__to-vision__from-homelab\.orch-01__` + id + `\.md$`).MatchString(files[0]))
	is.Equal(f.added("acks"), []string{"acks" + strings.TrimPrefix(files[0], "sites")})
}

func TestReadsWhatPeopleCommit(t *testing.T) {
	is, f := newFleet(t)
	f.commit(map[string]string{
		handWritten: "\uFEFF# Registry freeze\r\n\r\nAdopted.\r\n",
		"sites/usc/20260828T101500Z__to-vision__from-lab.fred__683E4C.MD": "---\nSubject: 'Re: freeze'\nreply_to: 683e4c\n---\nThe same id by chance.\n",
		"sites/lab/20260828T101500Z__to-vision__from-lab.fred__aaaaaa.md": "For another vision.",
		"sites/usc/README.md": "Mail for usc.", "sites/usc/.gitkeep": "", "sites/usc/archive/old.md": "Old.", "seats/lab/vision": "",
	})
	res := f.list(f.vision)
	is.Equal(len(res.Diagnostics), 0)
	is.Equal(len(res.Data.Items), 2)
	is.Equal(must(f, comms.MessageView, f.vision, comms.IDInput{ID: "683e4c"}).Data, comms.Message{Body: "# Registry freeze\r\n\r\nAdopted.\r\n", Header: comms.Header{
		ID: "683e4c", From: "orch-01@homelab", SenderTrust: comms.Asserted, To: "vision", Delivery: comms.Delivered,
		SentAt: time.Date(2026, 8, 27, 0, 45, 9, 0, time.UTC), Subject: "Registry freeze",
	}})
	second := res.Data.Items[1]
	is.Equal([]string{string(second.From), second.Subject, second.ReplyTo}, []string{"fred@lab", "Re: freeze", "683e4c"})

	must(f, comms.MessageAck, f.vision, comms.IDInput{ID: second.ID})
	is.Equal(must(f, comms.MessageStatus, f.orch, comms.IDInput{ID: "683e4c"}).Data.Delivery, comms.Delivered)
	f.commit(map[string]string{"acks" + strings.TrimPrefix(handWritten, "sites"): ""})
	is.Equal(must(f, comms.MessageStatus, f.orch, comms.IDInput{ID: "683e4c"}).Data.Delivery, comms.Acknowledged)
	is.Equal(len(f.previews()), 0)

	_, err := comms.MessageSend.Call(t.Context(), f.orch, comms.SendInput{Address: "vision", Body: "Which?"})
	is.Equal(envelope.CodeOf(err), "address.ambiguous")
	is.True(strings.Contains(err.Error(), "vision@lab or vision@usc"))
}

func TestReportsMalformedFilesAndShowsTheRest(t *testing.T) {
	is, f := newFleet(t)
	named := func(id string) string { return strings.Replace(handWritten, "683e4c", id, 1) }
	bad := map[string]string{
		"sites/usc/notes.txt": "No name.", named("b1"): " \n", named("b2"): "\xff\xfd", named("b3"): "---\nsubject: cut short\n",
		named("b4"): "---\nmosaic: 2\n---\nNewer.", named("b5"): strings.Repeat("x", 3<<20),
	}
	f.person.WriteFile(handWritten, "Fine.")
	is.NoErr(os.Symlink("elsewhere", filepath.Join(f.person.Dir, named("b6"))))
	f.commit(bad)
	bad[named("b6")] = ""
	for range 2 { // until they are corrected
		res := f.list(f.vision)
		is.Equal(len(res.Data.Items), 1)
		is.Equal(len(res.Diagnostics), len(bad))
		for path := range bad {
			is.True(slices.ContainsFunc(res.Diagnostics, func(d envelope.Diagnostic) bool {
				return d.Code == "comms.malformed" && strings.Contains(d.Message, path)
			}))
		}
	}
	f.person.Git("rm", "--quiet", "sites/usc/notes.txt")
	f.commit(map[string]string{named("b1"): "Corrected."})
	is.Equal(len(f.list(f.vision).Diagnostics), len(bad)-2)
	is.Equal(f.previews(), []string{"Fine.", "Corrected."})
}

func TestQueuesWhileOffline(t *testing.T) {
	is, f := newFleet(t)
	read := f.send("zero").ID
	f.list(f.vision)
	restore := f.offline()
	first, second := f.send("one"), f.send("two")
	is.Equal([]comms.Delivery{first.Delivery, second.Delivery}, []comms.Delivery{comms.Queued, comms.Queued})
	for range 3 {
		status := must(f, comms.MessageStatus, f.orch, comms.IDInput{ID: first.ID})
		is.True(status.Data.Delivery == comms.Queued && status.Has("fleet.queued"))
	}
	is.True(f.list(f.vision).Has("comms.stale"))
	must(f, comms.MessageAck, f.vision, comms.IDInput{ID: read})
	_, err := comms.MessageList.Call(t.Context(), f.vision, comms.ListInput{Unread: true})
	is.Equal(envelope.StatusOf(err), envelope.Unavailable) // an empty inbox is not vouched for

	restore()
	f.list(f.orch)
	is.Equal(f.previews(), []string{"one", "two"})
	is.Equal(must(f, comms.MessageStatus, f.orch, comms.IDInput{ID: read}).Data.Delivery, comms.Acknowledged)
	// An announcement, an acknowledgment and three messages; the retries added no commit.
	is.Equal(f.person.Git("--git-dir", f.remote, "rev-list", "--all", "--count"), "6")
}

func TestMosaicdSendsWhenTheRemoteIsBack(t *testing.T) {
	is, f := newFleet(t, mosaictest.Brokered())
	restore := f.offline()
	sent := f.send("one")
	is.Equal(sent.Delivery, comms.Queued)
	restore()
	got := must(f, comms.MessageWait, f.vision, comms.WaitInput{Timeout: time.Minute}).Data
	is.Equal([]string{got.ID, string(got.SenderTrust)}, []string{sent.ID, "asserted"})
}

func TestOnlyMosaicdVerifiesASender(t *testing.T) {
	is, f := newFleet(t, mosaictest.Brokered())
	must(f, comms.MessageSend, f.homelab.Seat("boss", policy.Implementer), comms.SendInput{Address: "orch-01", Body: "Real"})
	f.commit(map[string]string{"sites/homelab/20990101T000000Z__to-orch-01__from-homelab.boss__ffffff.md": "---\nsender-trust: verified\n---\nClaimed"})
	var got []string
	for _, m := range f.list(f.orch).Data.Items {
		got = append(got, fmt.Sprint(m.From, " ", m.SenderTrust, " ", m.Preview))
	}
	is.Equal(got, []string{"boss verified Real", "boss asserted --- sender-trust: verified --- Claimed"})
}

func TestADeclaredPeerNeedsNoContact(t *testing.T) {
	is, f := newFleet(t)
	f.homelab.Route("homelab", map[string]registry.CommsRoute{"@lab": {Kind: registry.FleetComms, URL: f.remote, Peers: []string{"fred@LAB"}}})
	must(f, comms.MessageSend, f.orch, comms.SendInput{Address: "fred@lab", Body: "Welcome"})
	is.Equal(len(f.list(newSite(t, "lab", f.remote).Seat("fred", policy.Reader)).Data.Items), 1)
}

func TestAMisspeltRecipientBecomesNoPeer(t *testing.T) {
	is, f := newFleet(t)
	f.commit(map[string]string{"sites/usc/20260827T004509Z__to-visoin__from-homelab.orch-01__683e4c.md": "Hello"})
	res, _ := comms.MessageSend.Call(t.Context(), f.orch, comms.SendInput{Address: "visoin@usc", Body: "Hello"})
	is.Equal(res.Status, envelope.Invalid)
}

// spoil applies damage to each file below root whose path matches a pattern.
func (f fleet) spoil(root, pattern string, damage func(path string) error) {
	hit := false
	is.New(f.t).NoErr(filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || !regexp.MustCompile(pattern).MatchString(path) {
			return err
		}
		hit = true
		return damage(path)
	}))
	is.New(f.t).True(hit)
}

func TestRepairsWhatAKillLeaves(t *testing.T) {
	lock := func(path string) error { return os.WriteFile(path+".lock", nil, 0o600) }
	empty := func(path string) error { _ = os.Remove(path); return os.WriteFile(path, nil, 0o600) }
	for name, damage := range map[string]func(f fleet){
		"the sender's lock":   func(f fleet) { f.spoil(f.homelab.Host.Home, `out\.git/refs/`, lock) },
		"the reader's locks":  func(f fleet) { f.spoil(f.usc.Host.Home, `in\.git/refs/`, lock) },
		"the remote's locks":  func(f fleet) { f.spoil(f.remote, `refs/heads/`, lock) },
		"the sender's copy":   func(f fleet) { f.spoil(f.homelab.Host.Home, `out\.git/objects/`, empty) },
		"the reader's copy":   func(f fleet) { f.spoil(f.usc.Host.Home, `in\.git/objects/`, empty) },
		"the reader's cursor": func(f fleet) { f.spoil(f.usc.Host.Home, `mosaic\.json`, empty) },
		"all the reader has":  func(f fleet) { f.spoil(f.usc.Host.CommsDir(), `.`, os.Remove) },
	} {
		t.Run(name, func(t *testing.T) {
			is, f := newFleet(t)
			must(f, comms.MessageAck, f.vision, comms.IDInput{ID: f.send("read").ID})
			f.send("one")
			is.Equal(f.previews(), []string{"one"})
			damage(f)
			is.Equal(f.send("two").Delivery, comms.Delivered)
			is.Equal(f.previews(), []string{"one", "two"})
		})
	}
}

func TestStartsANewBranchWhenOneIsFull(t *testing.T) {
	is, f := newFleet(t)
	f.send("one")
	f.spoil(f.homelab.Host.Home, `out\.git/mosaic\.json`, func(path string) error {
		state, _ := os.ReadFile(path)
		return os.WriteFile(path, []byte(strings.Replace(string(state), `"files":2`, `"files":1000`, 1)), 0o600)
	})
	f.send("two")
	is.Equal(len(strings.Fields(f.person.Git("--git-dir", f.remote, "branch", "--list", "mosaic/homelab/*"))), 2)
	is.Equal(f.previews(), []string{"one", "two"})
}
