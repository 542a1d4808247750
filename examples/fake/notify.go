// Package fake shows how to test code that uses mosaic: see its test.
package fake

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
)

// Notify tells an issue of a release. It takes an Invoker, so that production can give
// it a client and a test a harness.
func Notify(ctx context.Context, mosaic capability.Invoker, repo git.Repo, issue int, version string) error {
	_, err := git.IssueComment.Call(ctx, mosaic, git.CommentInput{Repo: repo, Number: issue, Body: capability.Private("Released in " + version)})
	return err
}
