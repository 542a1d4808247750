// Package git defines the forge capabilities: their types, rules and ports. Nothing
// here depends on which forge answers.
package git

import (
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Repo is the target of a forge call. The caller's side fills in what is left empty.
type Repo struct {
	Instance string `json:"instance" role:"target,inferred" validate:"required,max=64" help:"Forge instance (default: the declared or only one)"`
	FullName string `json:"repo" role:"target,inferred" validate:"required" help:"Repository as owner/name (default: the declared one)"`
}

// Canonicalize lowers the case, which forges ignore, and refuses any other spelling.
func (r *Repo) Canonicalize() (err error) {
	r.Instance = strings.ToLower(r.Instance)
	r.FullName, err = CanonicalRepo(r.FullName)
	return err
}

// CanonicalRepo returns owner/name in lower case. What it accepts is safe in a URL's path.
func CanonicalRepo(repo string) (string, error) {
	if !policy.ValidRepo(repo) {
		return "", envelope.Invalid.New("input.invalid", "repo must look like owner/name, with no host and no .git").At("repo")
	}
	return strings.ToLower(repo), nil
}
