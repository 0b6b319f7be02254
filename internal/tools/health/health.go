// Package health finds out whether endpoints answer and services run.
package health

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/evidence/httpclient"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

const (
	maxTargets      = 20
	servicePatience = 10 * time.Second
)

// A State is the answer about one target.
type State string

// The states.
const (
	Up      State = "up"
	Down    State = "down"
	Unknown State = "unknown"
)

// A Result is how one endpoint or service is.
type Result struct {
	Target string `json:"target"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
}

// Validate refuses targets that cannot be checked, before anybody is asked about their hosts.
func Validate(s *session.Session, targets endpoint.Health) error {
	switch count := len(targets.Endpoints) + len(targets.Services); {
	case count == 0:
		return errors.New("give endpoints (URLs, or paths below the base URL) or services (names)")
	case count > maxTargets:
		return fmt.Errorf("that is %d targets; one call takes at most %d", count, maxTargets)
	}
	for i, target := range targets.Endpoints {
		if _, err := endpoint.Resolve(s, target); err != nil {
			return fmt.Errorf("endpoint %d: %w", i+1, err)
		}
	}
	for _, name := range targets.Services {
		if err := checkServiceName(name); err != nil {
			return err
		}
	}
	return nil
}

// Check tries validated targets, all at once, and notes the outcome in the history.
func Check(ctx context.Context, s *session.Session, targets endpoint.Health) ([]Result, error) {
	results := make([]Result, len(targets.Endpoints)+len(targets.Services))
	var running sync.WaitGroup
	for i, target := range targets.Endpoints {
		running.Go(func() {
			// A session serves one goroutine.
			own := session.NewBlocking(s.Project, s.ID)
			defer own.Close()
			results[i] = request(ctx, own, target)
		})
	}
	for i, name := range targets.Services {
		running.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, servicePatience)
			defer cancel()
			state, detail := service(ctx, name)
			results[len(targets.Endpoints)+i] = Result{name, state, detail}
		})
	}
	running.Wait()
	var lines []string
	for _, result := range results {
		lines = append(lines, fmt.Sprintf("%s is %s: %s", result.Target, result.State, result.Detail))
	}
	return results, s.Write(history.Add(s, history.Health, Summary(results), strings.Join(lines, "\n")))
}

// request keeps a redirect as the answer: a login page's 200 says nothing about the endpoint.
func request(ctx context.Context, s *session.Session, target string) Result {
	address, err := endpoint.Resolve(s, target)
	if err != nil {
		return Result{target, Unknown, err.Error()}
	}
	// The query is left out, as it may hold a key.
	name := words.Line(endpoint.Origin(address)+address.EscapedPath(), 200)
	started := time.Now()
	response, err := httpclient.NewClient(s).Do(ctx, httpclient.Request{Method: http.MethodGet, URL: address, KeepRedirect: true})
	if err != nil {
		return Result{name, Down, words.Line(err.Error(), 200)}
	}
	detail := fmt.Sprintf("%d in %d ms", response.Status, time.Since(started).Milliseconds())
	switch {
	case response.Status/100 == 2:
		return Result{name, Up, detail}
	case response.Status/100 == 3:
		location, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		return Result{name, Unknown, detail + "; it redirects to " + words.Line(location, 120)}
	case response.Status == http.StatusUnauthorized || response.Status == http.StatusForbidden:
		return Result{name, Unknown, detail + "; it answers but wants a login"}
	}
	return Result{name, Down, detail}
}

// Summary counts what is up.
func Summary(results []Result) string {
	up := 0
	for _, result := range results {
		if result.State == Up {
			up++
		}
	}
	return fmt.Sprintf("%d of %d up", up, len(results))
}
