package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/frontends/mosaictest"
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
		{"seat", "identity.seat.edit", "lane=reader", "seat", "In the lane reader"},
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
