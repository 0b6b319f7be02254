package mcp

import (
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/evidence/httpclient"
)

// shownBody is the most characters of an answer that a result shows.
const shownBody = 3000

func httpTools() []tool {
	return []tool{
		define("chainguard_set_base_url", adds, "Say where the app runs. Changed routes then need a passing request.", setBaseURL),
		define("chainguard_test_endpoint", destroys, "Send a request to the app, as evidence.", testEndpoint),
		define("chainguard_login", adds, "Log in to the app by form or JSON.", logIn),
		define("chainguard_clear_session", destroys, "Forget the app's cookies and logins. The task stays.", clearSession),
	}
}

func setBaseURL(c *call, p endpoint.BaseURL) (string, error) {
	if strings.EqualFold(p.URL, "none") {
		if configured := c.Session.Project.Config.HTTP.BaseURL; configured != "" {
			return "The base URL of config.yaml applies again: " + configured, endpoint.SetBase(c.Session, nil)
		}
		return "No base URL is set.", endpoint.SetBase(c.Session, nil)
	}
	base, err := endpoint.ParseBase(p.URL)
	if err != nil {
		return "", err
	}
	if err := c.approve(endpoint.HostRequests(base)...); err != nil {
		return "", err
	}
	return "Base URL: " + base.String() + "\nTo bind a criterion to a request, give it a check such as: GET /cart -> 200 contains Total",
		endpoint.SetBase(c.Session, base)
}

func (c *call) try(trial endpoint.Trial) (httpclient.Outcome, error) {
	return c.host.browsers.For(c.Session).Try(c.ctx, httpclient.NewClient(c.Session), trial)
}

func testEndpoint(c *call, trial endpoint.Trial) (string, error) {
	if err := c.approve(endpoint.RequestsFor(c.Session, trial.URL)...); err != nil {
		return "", err
	}
	outcome, err := c.try(trial)
	return describeAnswer(outcome, shownBody), err
}

func describeAnswer(outcome httpclient.Outcome, room int) string {
	if outcome.Body == "" {
		return outcome.Summary
	}
	return outcome.Summary + "\nBody:\n" + words.Clip(outcome.Body, room)
}

// tryChecks sends the approved requests that criteria are bound to, and describes those that fail.
func (c *call) tryChecks(checks []endpoint.Check) (details string) {
	for _, check := range checks {
		if outcome, err := c.try(check.Trial()); err != nil {
			details += "\n`" + check.Source + "` could not be tried: " + err.Error()
		} else if !outcome.Passed {
			details += "\n" + describeAnswer(outcome, shownBody/2/len(checks))
		}
	}
	return details
}

func logIn(c *call, login endpoint.Login) (string, error) {
	if err := c.approve(endpoint.RequestsFor(c.Session, login.URL)...); err != nil {
		return "", err
	}
	return c.host.browsers.For(c.Session).Login(c.ctx, httpclient.NewClient(c.Session), login)
}

func clearSession(c *call, _ none) (string, error) {
	c.host.browsers.For(c.Session).Clear()
	return "Cookies, tokens and passwords are forgotten. The base URL stays.", nil
}
