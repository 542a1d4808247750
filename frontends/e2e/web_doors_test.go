//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/frontends/authapi/authtest"
)

func TestDashboardSignUpSingleSignOnAndMCPServers(t *testing.T) {
	t.Parallel()
	is, d, provider := is.New(t), openDashboard(t), authtest.StartProvider(t)
	d.do("open", "/sign-up")
	d.do("sees", "Sign-up is closed")
	is.NoErr(d.Stop())
	is.NoErr(d.Start(t.Context(), "--listen", d.address, "--allow-sign-up", "--oidc-issuer", provider, "--oidc-client-id", "mosaic"))

	d.do("open", "/")
	d.inspect("sign-in-with-every-way")
	d.do("click", "Make an account")
	d.inspect("sign-up")
	d.submit("Make my account", "Name", "Bo", "Email", "bo@example.test", "Password", "short")
	d.do("sees", "at least 8 characters")
	d.submit("Make my account", "Password", "long enough now")
	d.do("click", "Sign out")

	d.do("open", "/projects")
	d.do("click", "Use single sign-on")
	d.do("sees", authtest.Name)
	d.do("sees", "New project") // the page that was wanted
	d.do("forgive", provider)
	d.do("click", "Sign out")

	tools := sdk.NewServer(&sdk.Implementation{Name: "docs"}, nil)
	sdk.AddTool(tools, &sdk.Tool{Name: "find_page"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
		return nil, nil, nil
	})
	server := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, nil))
	t.Cleanup(server.Close)
	d.do("open", d.printedLink())
	d.submit("Make me the admin", "Name", "Ada", "Email", "ada@example.test", "Password", "long enough too")
	d.do("open", "/settings/servers")
	d.do("click", "Add a server")
	d.submit("Add", "Name", "docs", "URL", strings.TrimPrefix(server.URL, "http://"))
	d.do("has", `[aria-invalid="true"]`)
	d.submit("Add", "URL", server.URL)
	d.do("sees", "find_page")
	d.inspect("mcp-servers")
	d.do("click", "Remove")
	d.do("click", "Remove")
	d.do("misses", "find_page")
}
