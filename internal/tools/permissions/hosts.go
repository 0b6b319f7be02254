package permissions

import (
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
)

// forHosts returns the hosts that a tool of the http toolset would send to.
func forHosts(s *session.Session, tool string, decode func(into any) bool) []approval.Request {
	switch tool {
	case "chainguard_set_base_url":
		if given := (endpoint.BaseURL{}); decode(&given) {
			base, _ := endpoint.ParseBase(given.URL)
			return endpoint.HostRequests(base)
		}
	case "chainguard_test_endpoint":
		if trial := (endpoint.Trial{}); decode(&trial) {
			return endpoint.RequestsFor(s, trial.URL)
		}
	case "chainguard_login":
		if login := (endpoint.Login{}); decode(&login) {
			return endpoint.RequestsFor(s, login.URL)
		}
	}
	return nil
}
