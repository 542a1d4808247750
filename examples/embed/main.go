// Command embed uses mosaic as a library: it comments on the newest open issue of a
// repository, once however often it is run.
//
//	go run ./examples/embed acme/widgets
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: embed OWNER/NAME")
	}
	if err := greet(context.Background(), git.Repo{FullName: os.Args[1]}); err != nil {
		log.Fatal(err)
	}
}

func greet(ctx context.Context, repo git.Repo) error {
	client, err := mosaic.Open(ctx)
	if err != nil {
		return err
	}
	defer client.Close()

	open, err := git.IssueList.Call(ctx, client, git.ListInput{Repo: repo, Page: capability.Page{Limit: 1}})
	if err != nil || len(open.Data.Items) == 0 {
		return err
	}
	issue := open.Data.Items[0]

	// The key names the job, so a second run gets the first one's result.
	key := capability.WithKey("greet:" + envelope.Digest(issue.URL))
	res, err := git.IssueComment.Call(ctx, client, git.CommentInput{Repo: repo, Number: issue.Number, Body: "Thanks for the report."}, key)
	switch res.Status {
	case envelope.Succeeded:
		fmt.Println("commented:", res.Data.URL)
	case envelope.Uncertain:
		fmt.Println("it may have landed; running this again reads back and sends nothing")
	default:
	}
	return err
}
