package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/setup"
)

// maxDiff keeps a page with a diff light.
const maxDiff = 192 << 10

type forges struct {
	// All is empty for a user, who has to name the instance.
	All      []setup.Forge
	Instance string
	Repos    *reading[capability.List[git.Repository]]
}

func loadForge(v *visit) (f forges, err error) {
	if f.Instance = v.Query.Get("instance"); v.Admin {
		var list capability.List[setup.Forge]
		list, err = need(v, setup.ForgeList, capability.Everything)
		f.All = list.Items
		f.Instance = cmp.Or(f.Instance, append(list.Items, setup.Forge{})[0].Instance)
	}
	if f.Instance != "" {
		f.Repos = readIfAllowed(v, git.RepoList, git.RepoListInput{Instance: f.Instance, Owner: v.Query.Get("owner"), Page: v.page()})
	}
	return f, err
}

// openRepo leads to the repository that someone has named or, with none, to the instance.
func openRepo(v *visit) {
	instance := strings.TrimSpace(v.Query.Get("instance"))
	if owner, name, ok := strings.Cut(strings.TrimSpace(v.Query.Get("repo")), "/"); ok {
		v.redirect(repoPath(git.Repo{Instance: url.PathEscape(instance), FullName: url.PathEscape(owner) + "/" + url.PathEscape(name)})+"/issues", "")
		return
	}
	v.redirect("/forge?"+url.Values{"instance": {instance}, "owner": {v.Query.Get("repo")}}.Encode(), "")
}

// Repo returns the repository in the page's path.
func (v *visit) Repo() git.Repo {
	return git.Repo{Instance: v.r.PathValue("instance"), FullName: v.r.PathValue("owner") + "/" + v.r.PathValue("name")}
}

// RepoPath returns where that repository's pages are.
func (v *visit) RepoPath() string { return repoPath(v.Repo()) }

func repoPath(repo git.Repo) string { return "/forge/" + repo.Instance + "/" + repo.FullName }

// RepoMenu returns that repository's tabs.
func (v *visit) RepoMenu() []link {
	return v.offer([]link{
		{Label: "Issues", Path: v.RepoPath() + "/issues", needs: git.IssueList.ID},
		{Label: "Pull requests", Path: v.RepoPath() + "/pulls", needs: git.PullList.ID},
		{Label: "CI runs", Path: v.RepoPath() + "/runs", needs: ci.RunList.ID},
	})
}

// RepoForm is Form with that repository, and the number in the path if there is one, as its target.
func (v *visit) RepoForm(id, submit, fields string) (*form, error) {
	f, err := v.Form(id, submit, fields)
	if err == nil {
		f.Hidden["instance"], f.Hidden["repo"], f.Hidden["number"] = v.Repo().Instance, v.Repo().FullName, v.r.PathValue("number")
	}
	return f, err
}

// number is 0, which every capability refuses, if the path holds none.
func (v *visit) number() int {
	n, _ := strconv.Atoi(v.r.PathValue("number"))
	return n
}

func loadIssues(v *visit) (*reading[capability.List[git.Issue]], error) {
	return read(v, git.IssueList, git.ListInput{Repo: v.Repo(), Page: v.page()}, v.queried(git.IssueList, "state", "search")), nil
}

func loadIssue(v *visit) (git.IssueDetail, error) {
	return need(v, git.IssueView, git.ViewInput{Repo: v.Repo(), Number: v.number(), Comments: true})
}

func loadPulls(v *visit) (*reading[capability.List[git.Pull]], error) {
	return read(v, git.PullList, git.PullListInput{Repo: v.Repo(), Page: v.page()}, v.queried(git.PullList, "state")), nil
}

// change is a pull request with its checks and its diff.
type change struct {
	Path string
	Pull *reading[git.Readiness]
	Diff *reading[git.Diff]
}

// readChange waits for the page's reads. It never shows one commit's diff beside another's
// checks, since the page's buttons approve and merge the latter.
func readChange(v *visit, repo git.Repo, number int) *change {
	c := &change{
		repoPath(repo) + "/pulls/" + strconv.Itoa(number),
		read(v, git.PullView, git.NumberInput{Repo: repo, Number: number}),
		read(v, git.PullDiff, git.DiffInput{Repo: repo, Number: number, MaxBytes: maxDiff}),
	}
	if v.reads.Wait(); c.Pull.Problem == nil && c.Diff.Problem == nil && c.Diff.Data.HeadSHA != c.Pull.Data.HeadSHA && c.Pull.Data.State == git.Open {
		c.Diff = &reading[git.Diff]{Problem: envelope.Failed.New("pr.head_moved", "the pull request got a new commit while this page was read; load the page again")}
	}
	return c
}

type pull struct {
	*change
	Comments *reading[capability.List[git.Comment]]
}

func loadPull(v *visit) (pull, error) {
	p := pull{Comments: read(v, git.CommentList, git.NumberListInput{Repo: v.Repo(), Number: v.number(), Page: v.page()})}
	if p.change = readChange(v, v.Repo(), v.number()); p.Pull.Problem != nil {
		return p, p.Pull.Problem
	}
	return p, nil
}

func loadRuns(v *visit) (*reading[ci.Runs], error) {
	return read(v, ci.RunList, ci.ListInput{Repo: v.Repo(), Page: v.page()}), nil
}

type run struct {
	ci.RunDetail
	Logs *reading[ci.Logs]
}

func loadRun(v *visit) (r run, err error) {
	r.Logs = read(v, ci.RunLogs, ci.LogsInput{Repo: v.Repo(), Number: v.number()})
	r.RunDetail, err = need(v, ci.RunView, ci.RunInput{Repo: v.Repo(), Number: v.number()})
	return r, err
}
