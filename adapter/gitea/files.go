package gitea

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

type entry struct {
	Kind    string  `json:"type"`
	Path    string  `json:"path"`
	SHA     string  `json:"sha"`
	Size    int64   `json:"size"`
	Content []byte  `json:"content"`
	Target  *string `json:"target"`
}

func (e entry) wellFormed() bool { return e.Kind != "" && e.Path != "" }
func (e entry) convert() git.Entry {
	return git.Entry{Kind: e.Kind, Path: e.Path, SHA: e.SHA, Size: e.Size}
}

// escapePath escapes each part of a path.
func escapePath(path string) string { return strings.ReplaceAll(url.PathEscape(path), "%2F", "/") }

// contents returns a folder's entries, or one other entry with its content. Gitea's raw
// route is no use here: it answers an unknown ref with the default branch.
func (c *Client) contents(ctx context.Context, repo, ref, path string) (entries []entry, folder bool, _ error) {
	r := inRepo(repo, "%s", strings.TrimSuffix("/contents/"+escapePath(path), "/")).with(url.Values{"ref": {ref}})
	reply, err := c.read(ctx, r.named("%q at %s", cmp.Or(path, "."), cmp.Or(ref, "the default branch")))
	if bytes.HasPrefix(reply.Body, []byte("[")) {
		entries, err = decode[rows[entry]](reply, err, false)
		return entries, true, err
	}
	single, err := decode[entry](reply, err, false)
	return []entry{single}, false, err
}

// Entries implements git.RepoReader.
func (c *Client) Entries(ctx context.Context, repo, ref, path string) ([]git.Entry, error) {
	entries, _, err := c.contents(ctx, repo, ref, path)
	return convertAll(entries, entry.convert), err
}

// File implements git.RepoReader.
func (c *Client) File(ctx context.Context, repo, ref, path string) (git.Entry, []byte, error) {
	entries, folder, err := c.contents(ctx, repo, ref, path)
	switch {
	case err != nil:
		return git.Entry{}, nil, err
	case folder || entries[0].Kind == "submodule":
		return git.Entry{}, nil, git.NotAFile(path)
	}
	file := entries[0]
	if file.Target != nil {
		file.Content = []byte(*file.Target)
	}
	if int64(len(file.Content)) != file.Size { // above its limit, Gitea leaves the content out
		return git.Entry{}, nil, envelope.Failed.New("provider.too_large", "%q has %d bytes, which is more than the forge's API serves; fetch it with git", path, file.Size)
	}
	return file.convert(), file.Content, nil
}
