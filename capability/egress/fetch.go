package egress

import (
	"context"
	"net/url"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// MaxPage is the most bytes of a page that are read.
const MaxPage = 1 << 20

// Page is a web server's answer.
type Page struct {
	Status int `json:"status"`
	// Location is where a redirect points. It is not followed, since policy must judge it too.
	Location    string `json:"location,omitzero"`
	ContentType string `json:"contentType"`
	// Text is the body, or the text of one in HTML.
	Text      string `json:"text" view:"block"`
	Truncated bool   `json:"truncated"`
}

// Browser gets a page over a connection that [Connect] has allowed the caller.
type Browser interface {
	Get(ctx context.Context, address *url.URL) (Page, error)
}

// FetchInput names a page.
type FetchInput struct {
	URL string `json:"url" role:"argument,positional" validate:"required,http_url" help:"An http or https URL"`
}

// Fetch gets a page.
var Fetch = capability.Define(capability.Spec{
	ID: "egress.fetch", Summary: "Get a web page as text",
	Description: "Its host needs a grant of egress.connect too. A redirect is returned, not followed.",
	Examples:    []string{"mosaic egress fetch https://docs.example.test/guide"},
	Effect:      capability.Read, Access: policy.Named, Place: capability.BrokerOnly,
}, func(ctx context.Context, browser Browser, in FetchInput) (Page, error) {
	address, err := url.Parse(in.URL)
	if err != nil || address.User != nil {
		return Page{}, envelope.Invalid.New("input.invalid", "url must be a URL without a user or password").At("url")
	}
	return browser.Get(ctx, address)
})
