package httpclient

import (
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"chainguard/internal/base/testenv"
	"chainguard/internal/evidence/endpoint"
)

func pageOf(body string) page {
	return (&Response{Header: http.Header{"Content-Type": {"text/html"}}, Body: body}).page()
}

// Any text is read as a page, a URL and a check, and survives as a form's token.
func FuzzPageAndAddress(f *testing.F) {
	testenv.Seed(f, `<meta name=csrf-token content=a><form action="/login"><input name=u><input type=password name=p><button name=go>Go</form><script>x</script>`,
		"http://LocalHost:8000/a b?q=é #f", `POST /cart {"id": 1} -> 201 contains "ok"`)
	f.Fuzz(func(t *testing.T, text string) {
		if p := pageOf(text); strings.ContainsAny(p.text, "\n\t") || (p.loginForm() != nil && len(p.loginForm().passwords) != 1) {
			t.Errorf("read as %+v", p)
		}
		form := pageOf(`<form><input type=hidden name=token value="` + html.EscapeString(text) + `"><input name=u><input type=password name=p>`).loginForm()
		if form == nil || (utf8.ValidString(text) && !strings.ContainsAny(text, "\r\x00") && form.preset.Get("token") != text) {
			t.Errorf("as a token it gave %+v", form)
		}
		if u, err := endpoint.Parse(text); err == nil {
			// What a user approves is where the request goes.
			sent, err := url.Parse(u.String())
			if err != nil || endpoint.Origin(sent) != endpoint.Origin(u) || sent.User != nil ||
				strings.ContainsAny(sent.RequestURI(), " \r\n") {
				t.Errorf("%q is sent to %v, %v", u, sent, err)
			}
		}
		if c, ok := endpoint.ParseCheck(text); ok &&
			(!strings.Contains(text, c.Target) || !strings.Contains(text, c.Text) || (c.Status != 0 && c.Status/100 == 0)) {
			t.Errorf("the check is %+v", c)
		}
	})
}
