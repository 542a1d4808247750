//go:build e2e

package e2e

import (
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/adapter/llm/llmtest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/frontends/internal/sample"
)

func (d *dashboard) tour(suffix string, pages map[string]string) {
	d.t.Helper()
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		d.do("open", pages[name])
		d.inspect(name + suffix)
	}
}

func TestDashboardFirstRun(t *testing.T) {
	t.Parallel()
	is, d := is.New(t), openDashboard(t)
	is.NoErr(os.Remove(d.Operator.ConfigPath())) // the daemon knows no forge
	d.tour("", map[string]string{"sign-in": "/", "reset": "/reset-password?token=none", "setup": d.printedLink()})
	d.do("open", d.printedLink())
	d.submit("Make me the admin", "Name", "Ada", "Email", sample.Email, "Password", "short")
	d.do("sees", "at least 8 characters")
	d.do("holds", "Email", sample.Email)
	d.submit("Make me the admin", "Password", "long enough now")
	d.tour("-empty", sample.Lists())

	d.do("click", "Overview")
	d.do("click", "Continue")
	d.submit("Connect forge", "Server URL", d.Network.URL, "Access token", "not-the-token")
	d.do("sees", "Nothing was saved")
	d.inspect("refused-form")
	d.submit("Connect forge", "Access token", d.Forge.Server.Tokens[giteatest.Alice].Reveal())
	d.do("click", "Use the packaged lanes")
	d.submit("Create seat", "Seat name", "dev-1")
	d.do("sees", "mosaic seat run dev-1")

	host, err := d.SeatHost("dev-1")
	is.NoErr(err)
	seat := launch.Client(t.Context(), host)
	defer seat.Close()
	_, err = git.IssueList.Call(t.Context(), seat, git.ListInput{Repo: git.Repo{Instance: "home", FullName: d.Forge.FullName()}})
	is.NoErr(err) // the seat works, with the forge, the token and the policy from the browser

	d.do("click", "Sign out")
	d.do("open", d.printedLink())
	d.submit("Make me the admin", "Name", "Eve", "Email", "eve@example.test", "Password", "long enough too")
	d.do("sees", "There is an admin already")

	d.do("plant", "<button></button>")
	is.True(strings.Contains(d.try("axe"), "button-name")) // axe-core can fail
	d.do("plant", `<p style="color: red">`)
	is.True(strings.Contains(d.try("quiet"), "Content Security Policy")) // so can the check of the console, and the policy is in force
}

func TestDashboardPagesWithTheDemosData(t *testing.T) {
	t.Parallel()
	d := openDashboard(t)
	d.tour("", d.filled().Pages())
}

func TestDashboardWorkday(t *testing.T) {
	t.Parallel()
	d := openDashboard(t)
	f := d.filled()
	for _, part := range []func(*sample.Filled){d.approveByKeyboard, d.settleAWrite, d.planAMission, d.searchTheTrail, d.changeThePolicy, d.chat} {
		part(f)
		d.do("quiet")
	}
	d.outlastARestart(f)
}

func (d *dashboard) approveByKeyboard(f *sample.Filled) {
	d.do("tabTo", "Review")
	d.do("press", "Enter")
	for _, text := range []string{f.Merge.Head, "+\tif len(data) == 0 {", "ci / test (push)"} {
		d.do("sees", text)
	}
	d.do("tabTo", "Reject")
	d.do("press", "Enter")
	d.do("sees", "Reject this request")
	d.do("press", "Escape")
	d.do("tabTo", "Approve")
	d.do("press", "Enter")
	d.do("sees", "Ada Okafor answered")
	sample.Call(f, "lead", git.PullMerge, f.Merge)
	d.do("has", ".head .badge:text-is('used')") // with no reload
}

func (d *dashboard) settleAWrite(f *sample.Filled) {
	d.do("click", "Overview")
	d.do("click", "Check now")
	d.do("sees", "The write did land")
	d.do("misses", "Uncertain write by")
	is.New(d.t).Equal(len(d.Forge.Comments(f.Merge.Number-1)), 1)
}

func (d *dashboard) planAMission(f *sample.Filled) {
	const title = "<b>Launch</b> & more"
	d.do("click", "Missions")
	d.do("click", "New mission")
	d.do("fill", "Title", title)
	d.do("doubleClick", "Create mission")
	d.do("sees", title)
	missions := sample.Call(f, sample.Operator, coord.MissionList, coord.ListInput{Page: capability.Everything}).Items
	is.New(d.t).Equal(len(missions), 3) // one more than the sample's

	d.do("click", "Add task")
	d.submit("Create task", "Title", "Draft it", "Key", "draft")
	d.do("click", "Add task")
	d.submit("Create task", "Title", "Publish it", "Description", "Two\nlines", "Depends on", "daft")
	d.do("sees", "which is no task of the same mission")
	d.inspect("dialog")

	// The board follows the fleet behind the open form, which keeps its text.
	sample.Call(f, sample.Operator, brain.TaskUpdate, brain.TaskUpdateInput{IDInput: brain.IDInput{ID: missions[0].ID + ".draft"}, Status: "completed"})
	d.do("has", "[aria-label=Done] :text('Draft it')")
	d.do("holds", "Description", "Two\nlines")
	d.submit("Create task", "Depends on", "draft")
	d.do("has", ".graph :text('Publish it')")

	d.do("open", "/tasks/"+f.Mission+".migrate")
	d.do("sees", "the comment above [server] is lost")
	d.do("click", "Edit")
	d.submit("Save", "Title", "Migrate with comments")
	d.do("click", "Retry")
	d.do("has", ".head:has-text('Migrate with comments') .badge:text-is('ready')")
}

func (d *dashboard) searchTheTrail(f *sample.Filled) {
	d.do("click", "Audit")
	d.do("sees", "memory.preference.set")
	d.do("choose", "Verdict", "denied")
	d.submit("Search", "Seat", "builder-1")
	d.do("misses", "memory.preference.set")
	d.do("click", "Verify the chain")
	d.do("sees", "The chain is whole")
	d.do("click", "Live tail")
	_, _ = git.LabelDelete.Call(d.t.Context(), f.As("builder-1"), git.LabelTarget{Repo: f.Repo(), Name: "bug"})
	d.do("sees", "git.label.delete")
	d.do("click", "git.pr.merge")
	d.do("sees", "git.pr.create")
	d.do("sees", "is privileged, and no grant")
}

func (d *dashboard) changeThePolicy(*sample.Filled) {
	d.do("click", "Policy")
	d.submit("Preview changes", "Policy", `{"schemaVersion": 1, "grants": [{"lanes": ["reviewer"], "capabilities": ["git.isue.*"]}]}`)
	d.do("sees", "matches no capability")
	d.submit("Preview changes", "Policy", `{"schemaVersion": 1, "grants": [{"lanes": ["reviewer"], "capabilities": ["git.issue.*"], "scope": {"repo": ["acme/*"]}}]}`)
	d.do("sees", "Then: where repo is acme/*")
	d.inspect("preview")
	d.do("click", "Apply these changes")
	d.do("sees", "Revision 3 is in force")
	d.do("click", "Explain")
	d.do("fill", "Seat", "lead")
	d.do("fill", "Capability", "git.pr.merge")
	d.do("press", "Enter")
	d.do("sees", "The policy has no lane")
	d.do("click", "History")
	d.do("click", "Review and restore")
	d.do("click", "Preview changes")
	d.do("click", "Apply these changes")
	d.do("sees", "Revision 4 is in force")
}

// chat talks to a model that says the message back, and then hangs if it starts with "hang".
func (d *dashboard) chat(*sample.Filled) {
	server := llmtest.Start(func(req model.Request) modeltest.Answer {
		answer := modeltest.Echo(req)
		answer.Hang = strings.HasPrefix(answer.Text, "hang")
		return answer
	})
	d.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	d.do("open", "/settings/providers")
	d.do("click", "Add a provider")
	d.submit("Save", "Name", "model-echo", "API URL", server.URL+"/v1", "API key", llmtest.Key)

	d.do("click", "Chat")
	d.do("choose", "Model", "scripted · echo")
	d.submit("Send", "Message", "hang **on** ![chart]("+d.Network.URL+"/chart.png) <script>alert(1)</script>")
	d.do("has", "#reply strong:text-is('on')") // while the reply is still being written
	d.do("has", "#reply a:text-is('Image: chart')")
	d.do("has", "#reply :text('<script>alert(1)</script>')")
	d.inspect("streaming")
	d.do("click", "Stop")
	d.do("sees", "The reply ended early: stopped")

	d.do("fill", "Message", `call brain_task_view {"id": "nothing"}`)
	d.do("press", "Enter")
	d.do("has", "summary:has-text('brain_task_view') .badge:text-is('failed')")
	d.do("has", ".thread:not([data-reply])")
}

func (d *dashboard) outlastARestart(f *sample.Filled) {
	d.do("click", "Missions")
	d.do("click", "New mission")
	_ = d.Signal(syscall.SIGKILL)
	d.do("sees", "Reconnecting")
	d.submit("Create mission", "Title", "Typed while it was down")
	d.do("sees", "mosaicd did not answer")
	d.start()
	sample.Call(f, "lead", coord.MissionCreate, coord.CreateInput{Texts: brain.Texts{Title: "After the restart"}})
	d.do("sees", "After the restart")
	d.do("misses", "Reconnecting")
	d.do("click", "Create mission")
	d.do("has", "h1:text-is('Typed while it was down')")
	d.do("forgive", "net::ERR_") // the browser's own words for the daemon that was down
}
