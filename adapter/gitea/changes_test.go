package gitea_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func TestADiffThatLagsBehindTheHeadIsReadAgain(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	old := h.Forge.Commit("topic", "a.txt", "old\n")
	n := h.Forge.OpenPull("topic", "main")
	head := h.Forge.Commit("topic", "a.txt", "new\n")
	ending := func(suffix string) func(*http.Request) bool {
		return func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, suffix) }
	}
	h.Forge.Inject(fault.Answer("old ref", http.StatusOK, `[{"object": {"sha": "`+old+`"}}]`), 2, ending("/head"))
	h.Forge.Inject(fault.Answer("old diff", http.StatusOK, "diff --git a/a.txt b/a.txt\n+old\n"), 1, ending(".diff"))
	res, err := git.PullDiff.Call(t.Context(), h, git.DiffInput{Repo: h.Repo, Number: n})
	is.NoErr(err)
	is.True(res.Data.HeadSHA == head && strings.Contains(res.Data.Diff, "+new"))
}
