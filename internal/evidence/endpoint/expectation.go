package endpoint

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/task"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// An Expectation is what an answer must be like to pass.
type Expectation struct {
	// Status is 0 for any 2xx.
	Status int

	// Text must be in the body or, of a redirect, in its target.
	Text string
}

// WantsRedirect reports whether a redirect is the answer, and so is not to be followed.
func (e Expectation) WantsRedirect() bool { return e.Status/100 == 3 }

// An Exchange is a request with its answer. Only its Line is ever stored.
type Exchange struct {
	Method string
	URL    *url.URL
	Data   string

	// Name is the method and path, free of secrets.
	Name string

	// First is the status before any redirect, and Location where that led.
	First    int
	Location string

	// Final is the URL that gave Status and Body. Visible is a page's text without markup.
	Final         *url.URL
	Status        int
	Body, Visible string

	// Wall says how the answer asks for a login, if it does.
	Wall Wall
}

// A Wall is a way in which a response demands a login.
type Wall string

// The walls.
const (
	Unauthorized  Wall = "the application wants a login"
	Forbidden     Wall = "the application forbids it"
	LoginRedirect Wall = "it was redirected to a login page"
	LoginForm     Wall = "the answer is a login form"
)

// Problem says why an exchange does not meet the expectation, or is "" if it does.
func (e Expectation) Problem(x *Exchange) string {
	status := x.Status
	found := e.Text == "" || contains(x.Body, e.Text) || strings.Contains(x.Visible, e.Text)
	if e.WantsRedirect() {
		status = x.First
		found = strings.Contains(x.Location, e.Text)
	}
	switch {
	case x.Status >= 500:
		return "a server error proves nothing"
	case x.Wall != "" && !e.expectsWall(x, found):
		return string(x.Wall)
	case !e.WantsRedirect() && x.redirectedToGet():
		return "the redirect made a GET of it, so it was not carried out; send it to the URL that it ended at"
	case e.Status != 0 && status != e.Status:
		return fmt.Sprintf("expected %d", e.Status)
	case e.Status == 0 && status/100 != 2:
		return "expected 2xx"
	case !found:
		return "the expected text is not in the answer"
	}
	return ""
}

// redirectedToGet recognises a write that was only redirected to its canonical URL, such as the one with a final slash.
func (x *Exchange) redirectedToGet() bool {
	const movedPermanently = 301
	return x.First == movedPermanently && x.Method != "GET" && x.Method != "HEAD" &&
		strings.TrimRight(x.URL.Path, "/") == strings.TrimRight(x.Final.Path, "/")
}

// expectsWall reports whether the demand for a login is the response that was expected.
func (e Expectation) expectsWall(x *Exchange, textFound bool) bool {
	named := e.Text != "" && textFound
	switch x.Wall {
	case LoginForm:
		return named // a page may have a login box beside that text
	case LoginRedirect:
		// A form that was accepted redirects too, so there the status alone does not say it.
		return e.WantsRedirect() && (named || x.Method == "GET" || x.Method == "HEAD")
	}
	return e.Status == x.Status
}

// contains also finds JSON that is spaced or escaped differently.
func contains(body, text string) bool {
	if strings.Contains(body, text) {
		return true
	}
	tight := strings.NewReplacer(`": `, `":`, `, "`, `,"`).Replace(text)
	body = compact(body)
	return strings.Contains(body, tight) || strings.Contains(Unescaped(body), text) || strings.Contains(Unescaped(body), tight)
}

// Unescaped undoes the optional escapes in JSON: Django writes é as \u00e9, and Laravel / as \/. Other text stays as it is.
func Unescaped(body string) string {
	if !strings.Contains(body, `\`) || !json.Valid([]byte(body)) {
		return body
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for {
		start := strings.IndexByte(body, '"')
		if start < 0 {
			return out.String() + body
		}
		literal := gjson.Parse(body[start:])
		out.WriteString(body[:start])
		_ = encoder.Encode(literal.Str) // a string always encodes
		out.Truncate(out.Len() - len("\n"))
		body = body[start+len(literal.Raw):]
	}
}

func compact(text string) string {
	var out bytes.Buffer
	if json.Compact(&out, []byte(text)) != nil {
		return text
	}
	return out.String()
}

// Line is the exchange and its verdict in a few words.
func (x *Exchange) Line(problem string) string {
	status := strconv.Itoa(x.Status)
	if x.First != x.Status {
		status = fmt.Sprintf("%d, then %d", x.First, x.Status)
	}
	if problem == "" {
		return fmt.Sprintf("%s%s answered %s", passedPrefix, x.Name, status)
	}
	return fmt.Sprintf("failed: %s answered %s; %s", x.Name, status, problem)
}

// A Check is a criterion's check of the form METHOD URL [DATA] -> STATUS [contains TEXT].
type Check struct {
	// Source is the check as it was written.
	Source string

	Method, Target, Data string
	Expectation
}

// Methods are the request methods that may be sent.
const Methods = "GET HEAD POST PUT PATCH DELETE OPTIONS"

// ParseCheck reads a check. It reports false for a shell command.
func ParseCheck(source string) (Check, bool) {
	c := Check{Source: source}
	var rest string
	c.Method, rest = firstWord(source)
	c.Target, rest = firstWord(rest)
	if !slices.Contains(strings.Fields(Methods), c.Method) || (!strings.HasPrefix(c.Target, "/") && !IsURL(c.Target)) {
		return Check{}, false
	}
	for _, arrow := range []string{" -> ", " => ", " → "} {
		if data, after, found := strings.Cut(" "+rest, arrow); found {
			c.Data = strings.TrimSpace(data)
			rest = after
			break
		}
	}
	word, after := firstWord(rest)
	if status, err := strconv.Atoi(word); err == nil && status >= 100 && status < 600 {
		c.Status = status
		rest = after
	}
	if word, after = firstWord(rest); word == "contains" {
		rest = after
	}
	c.Text = rest
	if len(rest) > 1 && strings.ContainsAny(rest[:1], `"'`) && strings.Index(rest[1:], rest[:1]) == len(rest)-2 {
		c.Text = rest[1 : len(rest)-1]
	}
	return c, true
}

func firstWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(strings.TrimSpace(text), " ")
	return word, strings.TrimSpace(rest)
}

// Checks returns the distinct requests that a task's criteria are bound to. t may be nil.
func Checks(t *task.Task) []Check {
	if t == nil {
		return nil
	}
	var checks []Check
	for _, criterion := range t.Criteria {
		if check, ok := ParseCheck(criterion.Check); ok && !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	return checks
}

// ChecklistRequests is what sending a task's bound requests needs. t may be nil.
func ChecklistRequests(s *session.Session, t *task.Task) []approval.Request {
	var targets []string
	for _, check := range Checks(t) {
		targets = append(targets, check.Target)
	}
	return RequestsFor(s, targets...)
}

// Verdicts says which of a task's checks an exchange passed or failed, by their source.
func Verdicts(s *session.Session, t *task.Task, x *Exchange) map[string]bool {
	verdicts := map[string]bool{}
	for _, check := range Checks(t) {
		u, err := Resolve(s, check.Target)
		if err != nil || check.Method != x.Method || !sameServer(u, x.URL) || u.RequestURI() != x.URL.RequestURI() ||
			!sameData(check.Data, x.Data) {
			continue
		}
		// A redirect that was not followed says nothing about the page behind it.
		if x.Status/100 != 3 || check.WantsRedirect() {
			verdicts[check.Source] = check.Problem(x) == ""
		}
	}
	return verdicts
}

// sameData compares request bodies. A check that names no data matches any.
func sameData(bound, sent string) bool {
	var a, b any
	if json.Unmarshal([]byte(bound), &a) == nil && json.Unmarshal([]byte(sent), &b) == nil {
		return reflect.DeepEqual(a, b)
	}
	return bound == "" || bound == sent
}
