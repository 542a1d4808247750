package gitea

import (
	"context"
	"net/http"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

type label struct {
	ID          int64  `json:"id,omitzero"`
	Name        string `json:"name"`
	Color       string `json:"color"`
	Description string `json:"description"`
}

func (l label) id() string       { return decimal(l.ID) }
func (l label) wellFormed() bool { return l.ID > 0 }

func (l label) convert() git.Label {
	return git.Label{ID: l.ID, Name: l.Name, Color: strings.ToLower(l.Color), Description: l.Description}
}

// Labels implements git.Vocabulary.
func (c *Client) Labels(ctx context.Context, repo string) (set git.LabelSet, err error) {
	owner, _, _ := strings.Cut(repo, "/")
	var inherited []git.Label
	err = capability.Together(
		func() (err error) { set.Labels, err = all(ctx, c, inRepo(repo, "/labels"), label.convert); return err },
		func() (err error) {
			inherited, err = all(ctx, c, resource{path: "/orgs/" + owner + "/labels"}, label.convert)
			set.Partial = envelope.CodeOf(err) == codeForbidden
			if set.Partial || envelope.CodeOf(err) == codeNotFound { // the owner may be a user
				return nil
			}
			return err
		},
	)
	for _, l := range inherited {
		l.Inherited = true
		set.Labels = append(set.Labels, l)
	}
	return set, err
}

func (c *Client) putLabel(ctx context.Context, method string, r resource, l git.Label) (git.Label, error) {
	stored, err := send[label](ctx, c, method, r, label{Name: l.Name, Color: "#" + l.Color, Description: l.Description})
	return stored.convert(), err
}

func labelAt(repo string, l git.Label) resource {
	return inRepo(repo, "/labels/%d", l.ID).named("the label %q", l.Name)
}

// CreateLabel implements git.LabelWriter.
func (c *Client) CreateLabel(ctx context.Context, repo string, l git.Label) (git.Label, error) {
	return c.putLabel(ctx, http.MethodPost, inRepo(repo, "/labels"), l)
}

// EditLabel implements git.LabelWriter.
func (c *Client) EditLabel(ctx context.Context, repo string, l git.Label) (git.Label, error) {
	return c.putLabel(ctx, http.MethodPatch, labelAt(repo, l), l)
}

// DeleteLabel implements git.LabelWriter.
func (c *Client) DeleteLabel(ctx context.Context, repo string, l git.Label) error {
	return c.remove(ctx, labelAt(repo, l))
}
