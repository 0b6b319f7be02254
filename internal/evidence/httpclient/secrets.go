package httpclient

import (
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"chainguard/internal/base/redact"
)

// Shorter values are not hidden. That would garble ordinary words, and so reveal the value.
const (
	minPasswordLength = 6
	minTokenLength    = 12
)

const maxSecrets = 1000

// secrets are the credentials that a browser has seen. They are hidden by value, because an
// application may echo one in a place where redaction by pattern would miss it.
type secrets []string

func (known *secrets) add(value string, minLength int) {
	// Test data often uses these words as passwords. Hiding them would also hide the field
	// names by which other secrets are recognised.
	if len(value) < minLength || strings.EqualFold(value, "password") || strings.EqualFold(value, "secret") {
		return
	}
	unescaped, _ := url.PathUnescape(value)
	quoted := asText([]string{value})
	spellings := []string{
		value, unescaped, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), quoted[2 : len(quoted)-2],
	}
	for _, spelling := range spellings {
		if spelling != "" {
			*known = append(slices.DeleteFunc(*known, func(old string) bool { return old == spelling }), spelling)
		}
	}
	*known = (*known)[max(0, len(*known)-maxSecrets):]
}

func (known *secrets) addCookies(cookies []*http.Cookie) {
	for _, cookie := range cookies {
		known.add(cookie.Value, minTokenLength)
	}
}

func (known *secrets) addHeaders(header http.Header) {
	known.addCookies((&http.Request{Header: header}).Cookies())
	for name := range header {
		lower := strings.ToLower(name)
		value := header.Get(name)
		inName := func(word string) bool { return strings.Contains(lower, word) }
		if slices.ContainsFunc([]string{"auth", "token", "key", "secret", "password"}, inName) {
			known.add(value[strings.LastIndexByte(value, ' ')+1:], minPasswordLength)
		}
	}
}

// addSent records the secrets in a request, because the response may repeat them without the field name.
func (known *secrets) addSent(request Request, data string) {
	known.addHeaders(request.Header)
	if _, password, ok := (&http.Request{Header: request.Header}).BasicAuth(); ok {
		known.add(password, minPasswordLength)
	}
	for _, value := range redact.In(data + "\n?" + request.URL.RawQuery) {
		known.add(value, minPasswordLength)
	}
}

// hide redacts the known secrets, and anything else that looks like a secret.
func (known *secrets) hide(text string) string { return redact.Text(redact.Known(*known).Hide(text)) }
