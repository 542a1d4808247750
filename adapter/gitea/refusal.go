package gitea

import (
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// The codes that callers inside this package tell apart.
const (
	codeNotFound  = git.CodeNotFound
	codeForbidden = "provider.forbidden"
)

func refusal(reply httpx.Reply, r resource, write bool) error {
	if moved := movedTo(reply, r.repo); moved != "" {
		return envelope.Failed.New("repo.moved", "%s is now %s; use --repo %s, and update the remote and .mosaic/repo.json", r.repo, moved, moved).At("repo")
	}
	if reply.Status == http.StatusNotFound && r.repo != "" {
		return r.notFound()
	}
	if reply.Status == http.StatusLocked {
		return envelope.Failed.New("repo.archived", "%s is archived, and takes no such write; ask its owner to restore it", r.repo).At("repo")
	}
	var body struct {
		Message string `json:"message"`
	}
	_ = json.Unmarshal(reply.Body, &body) // anything but Gitea's own error is not worth quoting
	return reply.Refusal(write).Quoting(body.Message)
}

func (r resource) notFound() error {
	what := "the repository " + r.repo
	if r.what != "" {
		what = r.what + " in " + r.repo
	}
	return envelope.Failed.New(codeNotFound, "%s does not exist, or this token cannot see it", what)
}

// movedTo returns the new name of a renamed or transferred repository, or "".
func movedTo(reply httpx.Reply, repo string) string {
	_, rest, found := strings.Cut(reply.Header.Get("Location"), "/api/v1/repos/")
	segments := strings.FieldsFunc(rest, func(c rune) bool { return c == '/' || c == '?' })
	if reply.Status/100 != 3 || !found || repo == "" || len(segments) < 2 {
		return ""
	}
	if moved, err := git.CanonicalRepo(segments[0] + "/" + segments[1]); err == nil && moved != repo {
		return moved
	}
	return ""
}
