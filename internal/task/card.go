package task

import "chainguard/internal/task/session"

// OfCards returns the tasks that are tied to a card whose id starts with prefix, the latest first.
func OfCards(s *session.Session, prefix string) ([]*Task, error) {
	return query(s, "lower(substr(json_extract(nullif(scope, ''), '$.card'), 1, length(?1))) = lower(?1) ORDER BY updated DESC", prefix)
}
