package gitea

import (
	"bytes"
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Diff implements git.ChangeReader.
func (c *Client) Diff(ctx context.Context, repo string, number int) (string, error) {
	reply, err := c.read(ctx, pullAt(repo, number, ".diff"))
	if err == nil && len(reply.Body) > 0 && !bytes.HasPrefix(reply.Body, []byte("diff --git ")) {
		err = httpx.Malformed(false)
	}
	if err != nil {
		return "", err
	}
	return string(reply.Body), nil
}

type changedFile struct {
	Path       string `json:"filename"`
	FormerPath string `json:"previous_filename"`
	Status     string `json:"status"`
	Additions  int    `json:"additions"`
	Deletions  int    `json:"deletions"`
}

func (f changedFile) id() string       { return f.Status + " " + f.Path }
func (f changedFile) wellFormed() bool { return f.Path != "" }

func (f changedFile) convert() git.ChangedFile {
	if f.Status == "changed" || f.Status == "unchanged" { // the latter if only the mode differs
		f.Status = "modified"
	}
	return git.ChangedFile{Path: f.Path, FormerPath: f.FormerPath, Status: f.Status, Additions: f.Additions, Deletions: f.Deletions}
}

// ChangedFiles implements git.ChangeReader.
func (c *Client) ChangedFiles(ctx context.Context, repo string, number, limit int) (capability.List[git.ChangedFile], error) {
	return first(ctx, c, pullAt(repo, number, "/files"), limit, changedFile.convert)
}
