package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/policy"
)

// verb is one job as mosaic, tea and bare do it. In each line {x} and {sha} stand for
// the subject, and {repo}, {tea}, {name} and ~ for the repository.
type verb struct {
	name, ours, teas string
	// bare holds the requests that mosaic makes, which bare makes in turn, and body is that of its writes.
	bare, body string
	// fresh, if set, makes a subject for one run, before the clock starts.
	fresh func(i int) (x, sha string)
	// rounds is for a slow job.
	rounds int
	// pause is for a write after which Gitea goes on with its indexes and notifications.
	pause time.Duration
}

// race is a repository on which verbs are timed.
type race struct {
	// ours is where mosaic runs, and peers where tea and bare do.
	ours, peers shell
	repo        *giteatest.Repo
}

// forge times each verb that tea has too, as whole processes, on one real Gitea.
func forge(b *bench) {
	server := b.realGitea()
	as := func(account string, repo *giteatest.Repo) race {
		s := b.signedIn(server.URL, server.Tokens[account].Reveal())
		s.env = append(s.env, "MOSAIC_LANE="+policy.Orchestrator)
		return race{s, s, repo}
	}
	alice := as(giteatest.Alice, server.NewRepo(b))
	sha := seedForge(alice.repo)
	alice.peers.run("git", "init", "--quiet") // tea opens a pull request only from a clone
	alice.peers.run("git", "remote", "add", "origin", server.URL+"/"+alice.repo.FullName()+".git")
	b.Must(os.WriteFile(filepath.Join(alice.ours.home, "note.md"), []byte("Seen"), 0o600))
	as(giteatest.Admin, alice.repo).time(readVerbs(sha)...) // tea lists branches only for an admin
	owner := as(giteatest.Admin, server.NewRepo(b))
	owner.time(runVerbs(owner.repo)...)
	as(giteatest.Bob, alice.repo).time(verb{
		name: "pr review", ours: "git pr review 1 {repo} --verdict approve --head " + sha, teas: "pulls approve {tea} 1", rounds: 15,
		bare: "GET ~/pulls/1 GET /user GET ~/pulls/1/reviews POST ~/pulls/1/reviews", body: `{"event":"APPROVED","commit_id":"` + sha + `"}`,
	})
	alice.time(issueVerbs(alice.repo)...)
	alice.time(nameVerbs(alice.repo)...)
	for i := range milestoneVerbs(nil) {
		fresh := race{alice.ours, alice.peers, server.NewRepo(b)}
		fresh.time(milestoneVerbs(fresh.repo)[i])
	}
	alice.time(pullVerbs(alice.repo)...)

	doc := policy.Packaged()
	doc.Grants = append(doc.Grants, policy.Rule{Lanes: []string{policy.Implementer}, Capabilities: []string{git.PullMerge.ID}})
	host, err := b.startDaemon(server.URL, server.Tokens[giteatest.Alice], doc, []string{"lead"}).SeatHost("lead")
	b.Must(err)
	merger := race{shell{bench: b, home: host.Home, env: host.Environ}, alice.peers, server.NewRepo(b)}
	merger.time(mergeVerb(merger.repo))
}

// time reports each verb beside tea and, unless it takes half of tea's time, holds it to its bare requests.
func (r race) time(verbs ...verb) {
	name := r.repo.FullName()
	for _, v := range verbs {
		v.rounds = cmp.Or(v.rounds, 61)
		t := rested(v.pause, v.rounds,
			v.job(r.ours, 0, "mosaic "+strings.Replace(v.ours, "{repo}", "--repo "+name, 1)+" --format json"),
			v.job(r.peers, 1, "tea "+strings.NewReplacer("{tea}", "-l home -r "+name, "{name}", name).Replace(v.teas)),
			v.job(r.peers.piping(v.body), 2, "bare "+strings.ReplaceAll(v.bare, "~", "/repos/"+name)))
		if t[0] <= t[1]/2 {
			report(v.name, ms(t[0]), "tea", ms(t[1]), atMost(0.50))
			continue
		}
		report(v.name, ms(t[0]), "tea", ms(t[1]), target{})
		report(v.name, ms(t[0]), "its bare requests", ms(t[2]), atMost(1.15))
	}
}

// job returns a function that runs a command line, on another subject each time.
func (v verb) job(s shell, contestant int, line string) func() {
	var runs []func()
	for round := range v.rounds + 1 {
		i := contestant*(v.rounds+1) + round
		x, sha := strconv.Itoa(i), ""
		if v.fresh != nil {
			x, sha = v.fresh(i)
		}
		fill := strings.NewReplacer("{x}", x, "{sha}", sha)
		runs = append(runs, s.piping(fill.Replace(s.stdin)).job("%s", fill.Replace(line)))
	}
	return func() { runs[0](); runs = runs[1:] }
}
