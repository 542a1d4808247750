//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/woodpecker/woodpeckertest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func textProbes() map[string]probe {
	return map[string]probe{
		"A step's log from CI": {try: func(r *rig, n int) string {
			server, line := r.UseWoodpecker(), strings.Repeat("é", (n-1)/2)+letters((n-1)%2)
			server.Add(woodpeckertest.Seed{Event: "push", Commit: letters(40)})
			server.Finish(letters(40), false, line)
			step := dataOf[ci.Logs](r.t, r.onRepo("ci", "run", "logs", "1", "--failed")).Steps[0]
			return r.cutOf(line+"\n", step.Log, step.Truncated)
		}},
		"Bytes of a provider's words in a diagnostic": {try: func(r *rig, n int) string {
			r.Forge.Heal()
			r.Forge.FailReads(fault.Answer("a refusal", http.StatusUnprocessableEntity, `{"message": "`+wide(n)+`"}`))
			_, quote, _ := strings.Cut(r.onRepo("git", "issue", "view", "1").Diagnostics[0].Message, `the provider said "`)
			quote, truncated := strings.CutSuffix(strings.TrimSuffix(quote, `")`), "…")
			return r.cutOf(wide(n), quote, truncated)
		}},
		"Bytes of a message that are typed into tmux": {try: func(r *rig, n int) string {
			site, subject := newTmuxSite(r.t), "Plan"
			pane, body := site.Session("dev"), wide(n-len(subject))
			id := delivery(r.t, speaker{capped(site.orch.shell, mosaicMemory)}.send("dev", body, "--subject", subject), comms.Delivered)
			return strings.TrimPrefix(pane.Bytes(), inline(id, subject+": "+body)+"\r")
		}},
	}
}

func dashboardProbes() map[string]probe {
	page := func(r *rig, path string) string {
		return r.get(path, "Accept", "text/html", "Cookie", "better-auth.session_token="+r.admin())
	}
	project := func(r *rig, client capability.Invoker, title, description string) (string, error) {
		res, err := brain.ProjectCreate.Call(r.t.Context(), client, brain.Texts{Title: title, Description: capability.Private(description)})
		return res.Data.ID, err
	}
	return map[string]probe{
		"Items of a list in the dashboard": {try: func(r *rig, n int) string {
			client := r.client()
			_, err := capability.Each(strings.Split(numbered("Listed %d", n), ",")[r.made:], func(title string) (string, error) { return project(r, client, title, "") })
			is.New(r.t).NoErr(err)
			r.made = n
			list := page(r, "/projects?limit=1000000")
			notice := regexp.MustCompile(`<p class="more">.*?</p>`).FindAllString(list, -1)
			is.New(r.t).Equal(strings.Count(list, "Listed "), n-len(notice))
			return strings.Join(notice, "")
		}},
		"A diff in the dashboard": {try: func(r *rig, n int) string {
			branch := fmt.Sprint("b", n)
			r.Forge.Commit(branch, "a", "a\n")
			number := r.Forge.OpenPull(branch, "main")
			diff := padded("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -0,0 +1,3 @@\n+first line\n+%s\n+last line\n", n)
			r.Forge.Inject(fault.Answer("a long diff", http.StatusOK, diff), 1, func(req *http.Request) bool { return strings.HasSuffix(req.URL.Path, ".diff") })
			pull := page(r, fmt.Sprint("/forge/home/", r.Repo.FullName, "/pulls/", number))
			notice := regexp.MustCompile(`The diff has .*?</p>`).FindString(pull)
			is.New(r.t).True(strings.Contains(pull, "first line") && strings.Contains(pull, "last line") == (notice == ""))
			return notice
		}},
		"Markdown in the dashboard": {try: func(r *rig, n int) string {
			text := padded("**bold** %s end", n)
			id, err := project(r, r.client(), "P", text)
			is.New(r.t).NoErr(err)
			shown := page(r, "/projects/"+id)
			if strings.Contains(shown, "<pre>"+text+"</pre>") {
				return "plain"
			}
			is.New(r.t).True(strings.Contains(shown, "<strong>bold</strong>"))
			return ""
		}},
	}
}
