package gitea

import (
	"context"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

type label struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

func (l label) id() int64        { return l.ID }
func (l label) wellFormed() bool { return l.ID > 0 }

func (l label) convert() git.Label { return git.Label{ID: l.ID, Name: l.Name} }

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
