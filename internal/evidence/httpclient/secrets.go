package httpclient

import (
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"chainguard/internal/base/redact"
)

// Hiding a shorter value would garble ordinary words, and so give it away.
const (
	shortestPassword = 6
	shortestToken    = 12
)

const maxSecrets = 1000

// secrets are the credentials that a browser has seen. Knowing them, it can hide
// them where redaction by shape would not: an application may echo one anywhere.
type secrets []string

func (known *secrets) add(value string, shortest int) {
	// Seeders use these as passwords. Hiding one would take the name from the secret that follows it.
	if len(value) < shortest || strings.EqualFold(value, "password") || strings.EqualFold(value, "secret") {
		return
	}
	unescaped, _ := url.PathUnescape(value)
	quoted := asText([]string{value})
	for _, spelling := range []string{value, unescaped, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), quoted[2 : len(quoted)-2]} {
		if spelling != "" {
			*known = append(slices.DeleteFunc(*known, func(old string) bool { return old == spelling }), spelling)
		}
	}
	*known = (*known)[max(0, len(*known)-maxSecrets):]
}

func (known *secrets) addCookies(cookies []*http.Cookie) {
	for _, cookie := range cookies {
		known.add(cookie.Value, shortestToken)
	}
}

func (known *secrets) addHeaders(header http.Header) {
	known.addCookies((&http.Request{Header: header}).Cookies())
	for name := range header {
		lower := strings.ToLower(name)
		value := header.Get(name)
		if slices.ContainsFunc([]string{"auth", "token", "key", "secret", "password"}, func(word string) bool { return strings.Contains(lower, word) }) {
			known.add(value[strings.LastIndexByte(value, ' ')+1:], shortestPassword)
		}
	}
}

// addSent keeps the secrets that a request names, as an answer may repeat them without the name.
func (known *secrets) addSent(request Request, data string) {
	known.addHeaders(request.Header)
	if _, password, ok := (&http.Request{Header: request.Header}).BasicAuth(); ok {
		known.add(password, shortestPassword)
	}
	for _, value := range redact.In(data + "\n?" + request.URL.RawQuery) {
		known.add(value, shortestPassword)
	}
}

// hide takes out the known secrets, and whatever looks like one.
func (known *secrets) hide(text string) string { return redact.Text(redact.Known(*known).Hide(text)) }
