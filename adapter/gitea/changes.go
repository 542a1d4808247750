package gitea

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// diffPatience is how long Gitea may take to bring a pull request's ref up to a push.
const diffPatience = 15 * time.Second

// Diff implements git.ChangeReader. Gitea shows a push as the head at once, but makes the
// diff from a ref of its own, which a hook moves afterwards. So that ref is read on both sides.
func (c *Client) Diff(ctx context.Context, repo string, number int) (text, head string, err error) {
	for clock := capability.NewPoller(diffPatience); ; {
		var pull git.PullDetail
		var before string
		err = capability.Together(
			func() (err error) { pull, err = c.Pull(ctx, repo, number); return err },
			func() (err error) {
				if before, err = c.diffedCommit(ctx, repo, number); err == nil {
					text, err = c.diffText(ctx, repo, number)
				}
				if err == nil {
					head, err = c.diffedCommit(ctx, repo, number)
				}
				return err
			},
		)
		if err != nil || head == before && (head == pull.HeadSHA || pull.State != git.Open) {
			return text, head, err
		}
		if !clock.Again(ctx) {
			return "", "", envelope.Unavailable.New("provider.unstable", "the forge's diff of #%d has not caught up with its head; try again", number).Retry()
		}
	}
}

type reference struct {
	Object struct {
		SHA string `json:"sha"`
	} `json:"object"`
}

func (r reference) wellFormed() bool { return r.Object.SHA != "" }

func (c *Client) diffedCommit(ctx context.Context, repo string, number int) (string, error) {
	found, err := get[rows[reference]](ctx, c, inRepo(repo, "/git/refs/pull/%d/head", number).named("pull request #%d", number))
	if len(found) != 1 {
		return "", cmp.Or[error](err, httpx.Malformed(false))
	}
	return found[0].Object.SHA, nil
}

func (c *Client) diffText(ctx context.Context, repo string, number int) (string, error) {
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
	files, err := first(ctx, c, pullAt(repo, number, "/files"), limit, changedFile.convert)
	return files, c.unlessAnIssue(ctx, repo, number, err)
}
