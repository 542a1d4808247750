package web_test

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// The forms that the tests in a browser leave out, each as it is drawn and with what a person would add.
func TestFormsDoWhatTheySay(t *testing.T) {
	b := newBrowser(t)
	f := b.fill()
	pages := f.Pages()
	for _, c := range []struct{ page, id, typed, then, shows string }{
		{"overview", "admin.operation.abandon", "", "audit", "operation.abandon"},
		{"approval", "approval.request.reject", "reason=Not+today", "approval", "Not today"},
		{"missions", "coord.mission.import", `mission=` + url.QueryEscape("\uFEFF{\"title\": \"Imported\",\r\n\"tasks\": [{\"id\": \"a\", \"title\": \"A\"}]}"), "missions", "Imported"},
		{"mission", "brain.task.create", "title=Gated&key=g&command=make&gates=make+test%0D%0A%0D%0Amake+lint&hold=true", "mission", "undispatched"},
		{"mission", "coord.task.dispatch", "", "audit", "coord.task.dispatch"},
		{"mission", "coord.mission.pause", "", "mission", "Resume"},
		{"mission", "coord.mission.resume", "", "mission", "Pause"},
		{"mission", "coord.mission.update", "title=Renamed&share=seat:critic", "mission", "Renamed"},
		{"mission", "coord.mission.cancel", "", "mission", "cancelled"},
		{"mission", "coord.mission.delete", "", "mission", "no such mission"},
		{"project", "brain.task.create", "title=Loose+end", "project", "Loose end"},
		{"issues", "git.issue.create", "title=From+a+page", "issues", "From a page"},
		{"issue", "git.issue.comment", "body=**Seen**", "issue", "<strong>Seen</strong>"},
		{"issue", "git.issue.close", "", "issue", "Reopen"},
		{"pull", "git.pr.review", "verdict=comment&body=Fine", "pull", "Checks and reviews"},
		{"pull", "git.pr.merge", "", "pull", "merged"},
		{"seat", "comms.message.send", "subject=Hello+there&body=Hi", "seat", "Hello there"},
		{"seat", "identity.seat.update", "lane=reader", "seat", "In the lane reader"},
		{"seat", "identity.seat.disable", "", "seat", "Enable"},
		{"message", "comms.message.send", "body=Yes", "audit", "address=lead"},
		{"message", "comms.message.ack", "", "audit", "comms.message.ack"},
		{"preferences", "memory.preference.set", "key=units&value=4711", "preferences", "4711"},
		{"memory", "memory.insight.create", "content=Tea+at+four", "memory", "Tea at four"},
		{"providers", "secret.provider.remove", "", "audit", "secret.provider.remove"},
		{"skill", "agent.skill.update", "content=Be+brief", "skill", "Be brief"},
		{"users", "admin.user.create", "name=Cy&email=zz@example.test&password=long+enough&role=user", "users", "zz@example.test"},
		{"users", "admin.user.ban", "reason=Left+us", "users", "Left us"},
	} {
		form := b.get(pages[c.page]).form(c.id)
		typed, _ := url.ParseQuery(c.typed)
		for name := range typed {
			is.New(t).True(form.Has(name) || name == "hold") // the form has such a field
			form[name] = typed[name]
		}
		if posted := b.ask(http.MethodPost, pages[c.page], form); posted.status != http.StatusSeeOther {
			_, problem, _ := strings.Cut(posted.body, `role="alert"`)
			t.Fatalf("%s on %s: %d %.400s", c.id, c.page, posted.status, problem)
		}
		if !strings.Contains(b.get(pages[c.then]).body, c.shows) {
			t.Errorf("after %s, %s does not show %q", c.id, c.then, c.shows)
		}
	}
}

func TestAChangedPasswordKeepsItsBrowserSignedIn(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	form := b.get("/settings").form("auth.account.password")
	form.Set("currentPassword", mosaictest.Password.Reveal())
	form.Set("newPassword", "a better password")
	changed := b.ask(http.MethodPost, "/settings/password", form)
	is.Equal(b.get("/settings").status, http.StatusSeeOther) // the old session has ended
	b.header.Set("Cookie", strings.Split(changed.header.Get("Set-Cookie"), ";")[0])
	is.Equal(b.get("/settings").status, http.StatusOK)
}

func TestGuessesAtAPasswordAreLimitedOnEveryPage(t *testing.T) {
	b := newBrowser(t)
	form := b.get("/settings").form("auth.account.password")
	form.Set("currentPassword", "a wrong guess")
	form.Set("newPassword", "a better password")
	for range 30 {
		if strings.Contains(b.ask(http.MethodPost, "/settings", form).body, "too many attempts") {
			return
		}
	}
	t.Error("thirty guesses in a row were all checked")
}

func TestAPreviewedPolicyDoesNotOverwriteANewerOne(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	previewed := func(lane string) url.Values {
		form := b.get("/policy").form("policy.preview")
		form.Set("document", `{"schemaVersion": 1, "grants": [{"lanes": ["`+lane+`"], "capabilities": ["git.issue.list"]}]}`)
		return b.ask(http.MethodPost, "/policy", form).form("policy.apply")
	}
	mine, theirs := previewed("my-lane"), previewed("their-lane")
	is.Equal(b.ask(http.MethodPost, "/policy", theirs).status, http.StatusSeeOther)
	refused := b.ask(http.MethodPost, "/policy", mine)
	is.True(refused.status == http.StatusConflict && strings.Contains(refused.body, "nothing was applied"))
	is.True(strings.Contains(refused.form("policy.preview").Get("document"), "my-lane")) // the draft is not lost
	is.True(strings.Contains(b.get("/policy").body, "their-lane"))
}

func TestAnApprovalNeverShowsAnotherCommitsDiff(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	f := b.fill()
	// Of the page's two readings of the pull request, whichever comes first is from before a push.
	var before jsontext.Value
	b.Forge.Call(giteatest.Alice, http.MethodGet, "~/pulls/"+path.Base(f.Pages()["pull"]), nil, &before)
	b.Forge.Commit("builder-1/empty-config", "late.txt", "pushed late\n")
	for range 6 {
		b.Forge.Inject(fault.Answer("earlier", http.StatusOK, string(before)), 1, func(r *http.Request) bool {
			return strings.HasSuffix(r.URL.Path, "/pulls/"+path.Base(f.Pages()["pull"]))
		})
		page := b.get("/approvals/" + f.Approval).body
		is.True(strings.Contains(page, "has changed since this was asked") || strings.Contains(page, "got a new commit") && !strings.Contains(page, "pushed late"))
	}
}
