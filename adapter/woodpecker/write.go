package woodpecker

import (
	"context"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Workflow implements ci.Starter.
func (*Client) Workflow(_ context.Context, _, name string) (string, error) {
	if name != "" {
		return "", envelope.Unavailable.New("ci.unsupported", "Woodpecker starts all of a branch's workflows together; leave --workflow out").At("workflow")
	}
	return "", nil
}

// launch makes a write that is answered with a new pipeline.
func (c *Client) launch(ctx context.Context, repo, what string, body []byte, format string, args ...any) (ci.Run, error) {
	p, err := c.project(ctx, repo)
	if err != nil {
		return ci.Run{}, err
	}
	reply, err := c.post(ctx, p.path(format, args...), what, body)
	if err == nil && reply.Status == http.StatusNoContent && reply.Header.Get("Pipeline-Filtered") == "true" {
		return ci.Run{}, envelope.Failed.New("ci.filtered", "nothing was started, because no workflow's `when` accepts this event and branch")
	}
	started, err := decode[pipeline](reply, err, true)
	return p.run(started), err
}

// Start implements ci.Starter.
func (c *Client) Start(ctx context.Context, repo, branch, _ string) (ci.Run, error) {
	body, _ := json.Marshal(map[string]string{"branch": branch}) // the kernel has checked all text
	return c.launch(ctx, repo, "a workflow on "+branch, body, "/pipelines")
}

// Restart implements ci.Controller.
func (c *Client) Restart(ctx context.Context, repo string, number int) (ci.Run, error) {
	return c.launch(ctx, repo, runNamed(number), nil, "/pipelines/%d", number)
}

// Deploy implements ci.Controller. Any other key in the query would become a variable of the pipeline.
func (c *Client) Deploy(ctx context.Context, repo string, number int, environment string) (ci.Run, error) {
	query := url.Values{"event": {ci.Deployment}, "deploy_to": {environment}}
	run, err := c.launch(ctx, repo, runNamed(number), nil, "/pipelines/%d?%s", number, query.Encode())
	if envelope.CodeOf(err) == "provider.forbidden" {
		err = envelope.Failed.New("provider.forbidden", "Woodpecker refused; turn on \"Allow deployments\" in the repository's settings, and check that the token may push")
	}
	return run, err
}

// Cancel implements ci.Controller.
func (c *Client) Cancel(ctx context.Context, repo string, number int) error {
	p, err := c.project(ctx, repo)
	if err != nil {
		return err
	}
	reply, err := c.post(ctx, p.path("/pipelines/%d/cancel", number), runNamed(number), nil)
	if err == nil && reply.Status != http.StatusNoContent {
		err = httpx.Malformed(true)
	}
	return err
}
