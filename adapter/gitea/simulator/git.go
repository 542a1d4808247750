package simulator

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

type branch struct {
	name string
	tip  *commit
	protection
}

type protection struct {
	Rule              string   `json:"rule_name,omitzero"`
	RequiredApprovals int      `json:"required_approvals"`
	RequiresChecks    bool     `json:"enable_status_check"`
	Contexts          []string `json:"status_check_contexts"`
}

type branchView struct {
	Name   string `json:"name"`
	Commit struct {
		SHA       string    `json:"id"`
		Message   string    `json:"message"`
		Timestamp time.Time `json:"timestamp"`
	} `json:"commit"`
	Protected bool `json:"protected"`
	CanMerge  bool `json:"user_can_merge"`
	protection
}

func (r *repository) branch(name string) *branch {
	return find(r.branches, func(b *branch) bool { return b.name == name })
}

func theBranch(c *call) *branch { return c.repo.branch(c.r.PathValue("name")) }

func (c *call) viewBranch(b *branch) branchView {
	v := branchView{Name: b.name, Protected: b.Rule != "", CanMerge: c.canWrite(), protection: b.protection}
	v.Commit.SHA, v.Commit.Message, v.Commit.Timestamp = b.tip.sha, b.tip.message+"\n", b.tip.time
	return v
}

func (f *Forge) gitRoutes() {
	f.route("GET ~/branches", otherScope, func(c *call) { replyPage(c, viewAll(c.repo.branches, c.viewBranch)) })
	f.route("GET ~/branches/{name...}", otherScope, on(theBranch, func(c *call, b *branch) { c.reply(http.StatusOK, c.viewBranch(b)) }))
	f.route("DELETE ~/branches/{name...}", otherScope, on(theBranch, (*call).deleteBranch))
	f.route("POST ~/branches", otherScope, func(c *call) {
		if in := (map[string]string{}); c.decode(&in) {
			c.reply(http.StatusCreated, c.viewBranch(c.repo.fork(in["new_branch_name"], defaultBranch)))
		}
	})
	f.route("POST ~/branch_protections", otherScope, func(c *call) {
		if in := (protection{}); c.decode(&in) {
			c.repo.branch(in.Rule).protection = in
			c.reply(http.StatusCreated, in)
		}
	})
	f.route("GET ~/compare/{range}", otherScope, func(c *call) {
		from, to, _ := strings.Cut(c.r.PathValue("range"), "...")
		ahead := filter(c.repo.commits, func(m *commit) bool { return c.repo.resolve(to).descends(m) && !c.repo.resolve(from).descends(m) })
		c.reply(http.StatusOK, map[string]int{"total_commits": len(ahead)})
	})
	atRef := func(c *call) *commit { return c.repo.resolve(cmp.Or(c.query("ref"), defaultBranch)) }
	f.route("GET ~/contents", otherScope, on(atRef, (*call).contents))
	f.route("GET ~/contents/{path...}", otherScope, on(atRef, (*call).contents))
	f.route("POST ~/contents", otherScope, (*call).push)
}

func viewAll[T, V any](rows []T, view func(T) V) (views []V) {
	for _, row := range rows {
		views = append(views, view(row))
	}
	return views
}

func (r *repository) fork(name, from string) *branch {
	b := &branch{name: name, tip: r.branch(from).tip}
	r.branches = append(r.branches, b)
	return b
}

func (c *call) deleteBranch(b *branch) {
	if b.name == defaultBranch || b.Rule != "" {
		c.fail(http.StatusForbidden, "branch protected")
		return
	}
	c.repo.branches = filter(c.repo.branches, func(other *branch) bool { return other != b })
	c.done()
}

func (c *call) push() {
	var in struct {
		Branch    string  `json:"branch"`
		NewBranch string  `json:"new_branch"`
		Message   string  `json:"message"`
		Files     []entry `json:"files"`
	}
	if !c.decode(&in) {
		return
	}
	b := c.repo.branch(in.Branch)
	if in.NewBranch != "" {
		b = c.repo.fork(in.NewBranch, in.Branch)
	}
	files := maps.Clone(b.tip.files)
	for _, file := range in.Files {
		files[file.Path] = string(file.Content)
	}
	c.advance(b, c.repo.commit(in.Message, files, b.tip))
	c.reply(http.StatusCreated, map[string]map[string]string{"commit": {"sha": b.tip.sha}})
}

// advance moves a branch, which starts its workflows.
func (c *call) advance(b *branch, to *commit) {
	b.tip = to
	for _, workflow := range to.workflows() {
		c.startRun(b, workflow, "push")
	}
}

type entry struct {
	Kind    string `json:"type"`
	Path    string `json:"path"`
	SHA     string `json:"sha"`
	Size    int    `json:"size"`
	Content []byte `json:"content,omitzero"`
}

func (m *commit) entry(name string) entry {
	if content, ok := m.files[name]; ok {
		return entry{Kind: "file", Path: name, SHA: objectID(content), Size: len(content)}
	}
	return entry{Kind: "dir", Path: name, SHA: objectID(name)}
}

func (c *call) contents(m *commit) {
	asked := cmp.Or(c.r.PathValue("path"), ".")
	if e := m.entry(asked); e.Kind == "file" {
		e.Content = []byte(m.files[asked])
		c.reply(http.StatusOK, e)
		return
	}
	inside := map[string]bool{}
	for name := range m.files {
		for ; name != "."; name = path.Dir(name) {
			if path.Dir(name) == asked {
				inside[name] = true
			}
		}
	}
	if len(inside) == 0 {
		c.notFound()
		return
	}
	c.reply(http.StatusOK, viewAll(slices.Sorted(maps.Keys(inside)), m.entry))
}
