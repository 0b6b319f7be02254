package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"chainguard/test/client"
)

func TestChangedRouteNeedsARequest(t *testing.T) {
	t.Parallel()
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Total: 2") }))
	defer app.Close()
	box := client.New(t, map[string]string{"README.md": "A shop\n"})
	turn := box.Start().Answer(client.No).Prompt("Add a cart page",
		client.MCP("chainguard_set_base_url", client.Input{"base_url": "https://staging.shop.test"}),
		client.MCP("chainguard_set_base_url", client.Input{"base_url": app.URL}),
		client.Write(box.Path("routes.js"), "export default (app) => app.get('/cart', () => 2)\n"),
		client.Say("Done."),
		client.MCP("chainguard_test_endpoint", client.Input{"url": "/cart", "data": client.Input{"id": 1}, "expect_body": "Total"}),
		client.Say("Done."))
	turn.Questions[0].Text.Has("send HTTP requests to staging.shop.test")
	turn.After(3).Has("No request has tried the change to routes.js")
	turn.After(4).Has("passed: GET /cart answered 200")
	box.Run("chainguard", "receipt").Has("passed: GET /cart answered 200")
}
