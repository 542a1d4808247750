//go:build e2e

package e2e

import (
	"net/http"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
)

// The steps that other pages have taught.
const (
	initialized = "mosaic init --url https://git.example.test < token.txt\n"
	inCheckout  = initialized + `git -c 'credential.helper=!mosaic git credential' clone -q "$URL" widgets
		cd widgets; mosaic git repo declare
`
	brokered = `mosaicd serve --state ~/mosaicd 2> ~/mosaicd.log &
		mosaic connect ~/mosaicd
		mosaic secret provider set gitea-home --url https://git.example.test --input ~/token.txt
		mosaic policy show --packaged | mosaic policy apply --input -
		mosaic identity seat create dev-1 --lane implementer
		echo some-providers-key > key.txt; echo a-long-password > password.txt
`
)

// worlds prepares what a page takes for granted. A page that is not here starts in an empty home.
var worlds = map[string]func(r *reader){
	"README":        withIssue,
	"guide":         withIssue,
	"broker":        withIssue,
	"configuration": after(initialized),
	"harnesses":     after(initialized),
	"agent":         after(initialized + brokered),
	"gateway":       after(initialized + brokered),
	"messages":      after(initialized + brokered),
	"missions":      after(initialized + brokered),
	"planning":      after(inCheckout + brokered + "echo 'module example.test/widgets' > go.mod"),
	"seats":         after(initialized + brokered + "trap 'mosaic seat stop dev-2 --grace 1ms || true; kill $(jobs -p); wait' EXIT"),
	"gates": func(r *reader) {
		r.repo.SetStatus(r.repo.Commit("main", "sum.go", "package sum\n"), "build", "success")
		r.before = inCheckout
	},
	"forge": func(r *reader) {
		r.repo.AddLabel("bug")
		r.repo.SetStatus(r.repo.Commit("fix/sum", "sum.go", "package sum\n"), "build", "success")
		r.repo.SetStatus("main", "build", "success")
		r.before = inCheckout + brokered + "echo 'It is off by one.' | tee report.md > body.md"
		r.after = "mosaic git file view sum.go"
	},
	"ci": func(r *reader) {
		r.repo.Finish(r.repo.EnableActions(), false, "--- FAIL: TestSum", "FAIL\texample.test/widgets\t0.012s")
		r.save("token.txt", r.repo.Server.Tokens[giteatest.Admin].Reveal())
		r.before, r.after = inCheckout, "mosaic ci status view --ref refs/heads/main"
	},
	"migration": func(r *reader) {
		r.swaps = append(r.swaps, "/etc/mosaic/", r.dir+"/")
		r.before = initialized + `printf '#!/bin/sh\necho fine\n' | install -D /dev/stdin ~/.config/mosaic/tools/m365/ad-status.sh`
	},
	"replicas": func(r *reader) {
		r.swaps = append(r.swaps, "postgres://mosaicd@db.example.test/mosaic", "'"+realPostgres(r.t).URL+"'")
		r.before = initialized + brokered + "kill $!; wait"
	},
}

func after(script string) func(*reader) { return func(r *reader) { r.before = script } }

func withIssue(r *reader) {
	r.repo.AddIssue(gittest.Issue{Title: "Crash on start", Labels: []int64{r.repo.AddLabel("bug")}})
	r.repo.Call(giteatest.Alice, http.MethodPatch, "~/issues/1", map[string][]string{"assignees": {giteatest.Alice}}, nil)
}
