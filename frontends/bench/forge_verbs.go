package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
)

const afterWrite = 150 * time.Millisecond

// seedForge gives a repository ten of most things, and a run with a log. It returns the head of pull request 1.
func seedForge(repo *giteatest.Repo) (sha string) {
	for i := 9; i >= 0; i-- {
		head := repo.Commit(fmt.Sprint("topic-", i), fmt.Sprint(i, ".txt"), "a change\n")
		sha = cmp.Or(sha, head)
		repo.OpenPull(fmt.Sprint("topic-", i), "main")
		repo.AddLabel(fmt.Sprint("area-", i))
		repo.AddMilestone(fmt.Sprint("v0.", i))
		repo.Call(giteatest.Alice, http.MethodPost, "~/releases", map[string]string{"tag_name": fmt.Sprint("v0.", i), "name": "A release"}, nil)
	}
	repo.SetStatus(sha, "test", "success")
	repo.AddReview(1, sha, "COMMENT")
	return sha
}

func readVerbs(sha string) []verb {
	const page = "?page=1&limit=30"
	return []verb{
		{name: "pr list", ours: "git pr list {repo}", teas: "pulls list {tea} -o json", bare: "GET ~/pulls" + page},
		{name: "pr view", ours: "git pr view 1 {repo}", teas: "pulls {tea} -o json 1", bare: "GET ~/pulls/1 GET ~/pulls/1/reviews GET ~/branches/main GET ~/commits/" + sha + "/status"},
		{name: "label list", ours: "git label list {repo}", teas: "labels list {tea} -o json", bare: "GET ~/labels GET /orgs/acme/labels"},
		{name: "milestone list", ours: "git milestone list {repo}", teas: "milestones list {tea} -o json", bare: "GET ~/milestones"},
		{name: "release list", ours: "git release list {repo}", teas: "releases list {tea} -o json", bare: "GET ~/releases" + page},
		{name: "branch list", ours: "git branch list {repo}", teas: "branches list {tea} -o json", bare: "GET ~/branches" + page},
		{name: "repo list", ours: "git repo list", teas: "repos list -l home -o json", bare: "GET /user/repos" + page},
		{name: "repo view", ours: "git repo view {repo}", teas: "repos -l home {name}", bare: "GET ~"},
	}
}

// runVerbs needs a repository whose first run is the server's first.
func runVerbs(repo *giteatest.Repo) []verb {
	repo.Finish(repo.EnableActions(), false, strings.Split(strings.Repeat("ok  a package\n", 500), "\n")...)
	const list, view = "GET ~/actions/runs?page=1&limit=30", " GET ~/actions/runs/1 GET ~/actions/runs/1/jobs"
	return []verb{
		{name: "run list", ours: "ci run list {repo}", teas: "actions runs list {tea} -o json", bare: list},
		{name: "run view", ours: "ci run view 1 {repo}", teas: "actions runs view {tea} 1", bare: list + view},
		{name: "run logs", ours: "ci run logs 1 {repo}", teas: "actions runs logs {tea} 1", bare: list + view + " GET ~/actions/jobs/1/logs"},
	}
}

func issueVerbs(repo *giteatest.Repo) []verb {
	issue := func(closed bool) func(int) (string, string) {
		return func(int) (string, string) {
			return strconv.Itoa(repo.AddIssue(gittest.Issue{Title: "Crash", Closed: closed})), ""
		}
	}
	label := fmt.Sprint(repo.AddLabel("bug"))
	const labels, state = "GET ~/labels GET /orgs/acme/labels ", "GET ~/issues/{x} PATCH ~/issues/{x}"
	return []verb{
		{
			name: "issue create", ours: "git issue create {repo} --title T{x} --label bug", teas: "issues create {tea} -t T{x} -L bug",
			bare: labels + "GET ~/issues?type=issues&state=all&limit=1 POST ~/issues", body: `{"title":"T{x}","labels":[` + label + `]}`,
		},
		{
			name: "issue edit", ours: "git issue edit {x} {repo} --add-label bug", teas: "issues edit {tea} -L bug {x}", fresh: issue(false),
			bare: labels + "GET ~/issues/{x} POST ~/issues/{x}/labels GET ~/issues/{x}", body: `{"labels":[` + label + `]}`,
		},
		{name: "issue close", ours: "git issue close {x} {repo}", teas: "issues close {tea} {x}", fresh: issue(false), bare: state, body: `{"state":"closed"}`, pause: afterWrite},
		{name: "issue reopen", ours: "git issue reopen {x} {repo}", teas: "issues reopen {tea} {x}", fresh: issue(true), bare: state, body: `{"state":"open"}`, pause: afterWrite},
	}
}

// nameVerbs has few rounds, so that the labels that it makes stay on one page.
func nameVerbs(repo *giteatest.Repo) []verb {
	// mosaic names a label, and tea and bare give its id, which stands in {sha}.
	label := func(prefix string) func(int) (string, string) {
		return func(i int) (string, string) {
			return fmt.Sprint(prefix, i), fmt.Sprint(repo.AddLabel(fmt.Sprint(prefix, i)))
		}
	}
	const labels = "GET ~/labels GET /orgs/acme/labels "
	return []verb{
		{
			name: "label delete", ours: "git label delete {x} {repo}", teas: "labels delete {tea} --id {sha}", fresh: label("gone"), rounds: 9,
			bare: labels + "DELETE ~/labels/{sha} " + labels,
		},
		{
			name: "label edit", ours: "git label edit bug {repo} --description D{x}", teas: "labels update {tea} --id {sha} --description D{x}",
			bare: labels + "PATCH ~/labels/{sha}", body: `{"description":"D{x}"}`, fresh: always(fmt.Sprint(repo.AddLabel("ui"))),
		},
		{
			name: "label create", ours: "git label create L{x} {repo} --color 336699", teas: "labels create {tea} --name L{x} --color 336699", rounds: 9,
			bare: labels + "POST ~/labels", body: `{"name":"L{x}","color":"336699"}`,
		},
		{
			name: "release create", ours: "git release create r{x} {repo}", teas: "releases create {tea} -t r{x} r{x}", rounds: 9,
			bare: "GET ~ ABSENT ~/releases/tags/r{x} ABSENT ~/tags/r{x} POST ~/releases", body: `{"tag_name":"r{x}","name":"r{x}"}`,
		},
	}
}

// milestoneVerbs each need a new repository, since they fill one page of it.
func milestoneVerbs(repo *giteatest.Repo) []verb {
	milestone := func(i int) (string, string) {
		return fmt.Sprint("old", i), fmt.Sprint(repo.AddMilestone(fmt.Sprint("old", i)))
	}
	const milestones = "GET ~/milestones?state=all&limit=50 "
	return []verb{
		{
			name: "milestone close", ours: "git milestone close {x} {repo}", teas: "milestones close {tea} {x}", fresh: milestone, rounds: 15,
			bare: milestones + "PATCH ~/milestones/{sha}", body: `{"state":"closed"}`,
		},
		{
			name: "milestone create", ours: "git milestone create M{x} {repo}", teas: "milestones create {tea} -t M{x}", rounds: 15,
			bare: milestones + "POST ~/milestones", body: `{"title":"M{x}"}`,
		},
	}
}

// always gives every run the same id.
func always(id string) func(int) (string, string) {
	return func(i int) (string, string) { return strconv.Itoa(i), id }
}

func pullVerbs(repo *giteatest.Repo) []verb {
	branch := func(i int) (string, string) {
		name := fmt.Sprint("new-", i)
		return name, repo.Commit(name, "new.txt", name+"\n")
	}
	pull := func(i int) (string, string) { return strconv.Itoa(repo.AddPull(fmt.Sprint("old-", i))), "" }
	closed := func(i int) (string, string) {
		number, _ := pull(1000 + i)
		repo.Call(giteatest.Alice, http.MethodPatch, "~/pulls/"+number, map[string]string{"state": "closed"}, nil)
		return number, ""
	}
	return []verb{
		{
			name: "pr comment", ours: "git pr comment 2 {repo} --input note.md", teas: "comment {tea} 2 Seen",
			bare: "GET ~/issues/2 POST ~/issues/2/comments", body: `{"body":"Seen"}`,
		},
		{
			name: "pr close", ours: "git pr close {x} {repo}", teas: "pulls close {tea} {x}", fresh: pull, rounds: 21, pause: afterWrite,
			bare: "GET ~/issues/{x} PATCH ~/pulls/{x}", body: `{"state":"closed"}`,
		},
		{
			name: "pr reopen", ours: "git pr reopen {x} {repo}", teas: "pulls reopen {tea} {x}", fresh: closed, rounds: 21, pause: afterWrite,
			bare: "GET ~/issues/{x} PATCH ~/pulls/{x}", body: `{"state":"open"}`,
		},
		{
			name: "pr create", ours: "git pr create {repo} --head {x} --base main --title T", teas: "pulls create {tea} --head {x} --base main -t T", fresh: branch, rounds: 11,
			bare: "GET ~/branches/{x} GET ~/branches/main POST ~/pulls", body: `{"title":"T","head":"{x}","base":"main"}`,
		},
	}
}

// mergeVerb gives each pull request a base of its own, so that no merge sets Gitea to recheck the others.
func mergeVerb(repo *giteatest.Repo) verb {
	const look = "GET ~/pulls/{x} GET ~/branches/main "
	return verb{
		name: "pr merge, through mosaicd", ours: "git pr merge {x} {repo} --head {sha}", teas: "pulls merge {tea} {x}", rounds: 11,
		bare: look + "GET ~/pulls/{x}/reviews GET ~/commits/{sha}/status POST ~/pulls/{x}/merge " + look, body: `{"Do":"merge","head_commit_id":"{sha}"}`,
		fresh: func(i int) (string, string) {
			head, base := fmt.Sprint("head-", i), fmt.Sprint("base-", i)
			repo.Call(giteatest.Alice, http.MethodPost, "~/branches", map[string]string{"new_branch_name": base}, nil)
			sha := repo.Commit(head, "a.txt", head+"\n")
			repo.SetStatus(sha, "test", "success")
			return strconv.Itoa(repo.OpenPull(head, base)), sha
		},
	}
}
