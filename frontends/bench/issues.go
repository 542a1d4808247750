package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

const issueCount = 1000

// prose returns words, the same on every run.
func prose(r *rand.Rand, count int) string {
	vocabulary := strings.Fields("the build fails when a seat retries its lease after restart so queue cache token path test flaky timeout on with")
	words := make([]string, count)
	for i := range words {
		words[i] = vocabulary[r.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

func seedIssues(repo *giteatest.Repo) {
	r := rand.New(rand.NewPCG(1, 2))
	labels := []int64{repo.AddLabel("bug"), repo.AddLabel("needs review"), repo.AddLabel("ui")}
	for range issueCount {
		repo.AddIssue(gittest.Issue{Title: prose(r, 4+r.IntN(6)), Body: prose(r, r.IntN(80)), Labels: labels[:r.IntN(3)]})
	}
}

// issues times the first three commands, as whole processes, on one real Gitea.
func issues(b *bench) {
	server := b.realGitea()
	repo := server.NewRepo(b)
	seedIssues(repo)
	s, name := b.signedIn(server.URL, server.Tokens[giteatest.Alice].Reveal()), repo.FullName()
	ours, teas := "--repo "+name+" --format json", "-l home -r "+name+" -o json"

	t := medians(60, s.job("mosaic --help"), s.job("tea --help"))
	report("--help", ms(t[0]), "tea", ms(t[1]), atMost(0.20))

	view, teaView := "mosaic git issue view 500 "+ours, "tea issues "+teas+" 500"
	t = medians(60, s.job("%s", view), s.job("%s", teaView), s.job("bare GET /repos/%s/issues/500", name))
	report("view", ms(t[0]), "tea", ms(t[1]), atMost(0.33))
	report("view", ms(t[0]), "one bare request", ms(t[2]), target{})

	firstPage := fmt.Sprintf("/repos/%s/issues?type=issues&state=open&page=1&limit=30", name)
	t = medians(40, s.job("mosaic git issue list %s", ours), s.job("tea issues list %s", teas), s.job("bare GET %s", firstPage))
	report("list 30", ms(t[0]), "tea", ms(t[1]), atMost(0.60))
	report("list 30", ms(t[0]), "one bare request", ms(t[2]), atMost(1.15))

	t = medians(7, s.job("mosaic git issue list --all %s", ours), func() {
		for page := 1; page <= issueCount/giteatest.DefaultPageCap; page++ {
			s.job("tea issues list --limit %d --page %d %s", giteatest.DefaultPageCap, page, teas)()
		}
	})
	report("list all 1,000", ms(t[0]), "a loop over tea's pages", ms(t[1]), atMost(0.50))

	note := s.piping("Reproduced on main; the fix is in review.")
	t = medians(60, note.job("mosaic git issue comment 11 --input - %s", ours), note.job("tea comment -l home -r %s 11", name),
		s.piping(`{"body":"Reproduced on main; the fix is in review."}`).job("bare GET /repos/%s/issues/11 POST /repos/%[1]s/issues/11/comments", name))
	report("comment", ms(t[0]), "tea", ms(t[1]), atMost(0.95))
	report("comment", ms(t[0]), "its two bare requests", ms(t[2]), atMost(1.15))

	report("peak memory of a view", s.peakMemory(view), "tea", s.peakMemory(teaView), atMost(0.50))
	size := func(out []byte) figure { return figure{float64(len(out)) / 1024, "KiB"} }
	report("JSON of list 30", size(s.run("mosaic", strings.Fields("git issue list "+ours)...)), "the API's reply", size(s.run("bare", "GET", firstPage)), atMost(0.30))
	libraryView(s, server, name)
}

// peakMemory asks GNU time, because a child of this large process would report our own peak.
func (s shell) peakMemory(command string) figure {
	file := filepath.Join(s.home, "peak")
	var samples []float64
	for range 9 {
		s.job("time -f %%M -o %s %s", file, command)()
		text, err := os.ReadFile(file)
		s.Must(err)
		kib, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
		s.Must(err)
		samples = append(samples, kib/1024)
	}
	return figure{median(samples), "MiB"}
}

func libraryView(s shell, server *giteatest.Server, repo string) {
	client, err := mosaic.Open(s.ctx, mosaic.WithHost(registry.HostFrom(s.env)))
	s.Must(err)
	defer client.Close()
	http := httpx.New(httpx.Options{})
	defer http.Close()
	t := medians(300, func() {
		_, err := git.IssueView.Call(s.ctx, client, git.ViewInput{Repo: git.Repo{FullName: repo}, Number: 500})
		s.Must(err)
	}, func() {
		_, err := http.Read(s.ctx, httpx.Request{
			URL: server.URL + "/api/v1/repos/" + repo + "/issues/500", Header: map[string][]string{"Authorization": {"token " + server.Tokens[giteatest.Alice].Reveal()}},
		})
		s.Must(err)
	})
	report("view through the library", ms(t[0]), "a request on a warm connection", ms(t[1]), target{})
}
