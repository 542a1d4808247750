package gitea

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
)

// releaseFields is what a release is made from.
type releaseFields struct {
	Tag        string `json:"tag_name"`
	Commit     string `json:"target_commitish"`
	Title      string `json:"name"`
	Body       string `json:"body"`
	Draft      bool   `json:"draft"`
	Prerelease bool   `json:"prerelease"`
}

type release struct {
	releaseFields
	ID        int64     `json:"id"`
	Author    user      `json:"author"`
	CreatedAt time.Time `json:"created_at"`
	URL       string    `json:"html_url"`
	Assets    []asset   `json:"assets"`
}

func (r release) id() string       { return decimal(r.ID) }
func (r release) wellFormed() bool { return r.ID > 0 && r.Tag != "" }

func (r release) convert() git.Release {
	return git.Release{
		ID: r.ID, Tag: r.Tag, Title: r.Title, Draft: r.Draft, Prerelease: r.Prerelease,
		Author: r.Author.Login, CreatedAt: r.CreatedAt.UTC(), URL: r.URL, Assets: convertAll(r.Assets, asset.convert),
	}
}

func (r release) detail() git.ReleaseDetail {
	return git.ReleaseDetail{Release: r.convert(), Body: r.Body}
}

type asset struct {
	Name string `json:"name"`
	Size int    `json:"size"`
	URL  string `json:"browser_download_url"`
}

func (a asset) wellFormed() bool   { return a.Name != "" }
func (a asset) convert() git.Asset { return git.Asset(a) }

// Releases implements git.ReleaseReader.
func (c *Client) Releases(ctx context.Context, repo string, limit int) (capability.List[git.Release], error) {
	return first(ctx, c, inRepo(repo, "/releases"), limit, release.convert)
}

// Release implements git.ReleaseReader.
func (c *Client) Release(ctx context.Context, repo, tag string) (git.ReleaseDetail, error) {
	r := inRepo(repo, "/releases/tags/%s", url.PathEscape(tag)).named("the release %s", tag)
	if tag == "" {
		r = inRepo(repo, "/releases/latest").named("a published release")
	}
	found, err := get[release](ctx, c, r)
	return found.detail(), err
}

type tag struct {
	Commit struct {
		SHA string `json:"sha"`
	} `json:"commit"`
}

func (t tag) wellFormed() bool { return t.Commit.SHA != "" }

// Tag implements git.ReleaseReader.
func (c *Client) Tag(ctx context.Context, repo, name string) (string, error) {
	found, err := get[tag](ctx, c, inRepo(repo, "/tags/%s", escapePath(name)).named("the tag %s", name))
	return found.Commit.SHA, err
}

// CreateRelease implements git.ReleaseWriter.
func (c *Client) CreateRelease(ctx context.Context, repo string, r git.ReleaseDetail, commit string) (git.ReleaseDetail, error) {
	stored, err := send[release](ctx, c, http.MethodPost, inRepo(repo, "/releases"), releaseFields{r.Tag, commit, r.Title, r.Body, r.Draft, r.Prerelease})
	return stored.detail(), err
}

// AddAsset implements git.ReleaseWriter.
func (c *Client) AddAsset(ctx context.Context, repo string, id int64, file capability.File) (git.Asset, error) {
	r := inRepo(repo, "/releases/%d/assets", id).named("the release").with(url.Values{"name": {file.Name}})
	reply, err := c.write(ctx, http.MethodPost, r, "application/octet-stream", file.Content)
	stored, err := decode[asset](reply, err, true)
	return stored.convert(), err
}

// Publish implements git.ReleaseWriter.
func (c *Client) Publish(ctx context.Context, repo string, id int64) (git.ReleaseDetail, error) {
	stored, err := send[release](ctx, c, http.MethodPatch, inRepo(repo, "/releases/%d", id).named("the release"), map[string]bool{"draft": false})
	return stored.detail(), err
}
