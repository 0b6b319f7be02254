package research

import "chainguard/internal/session"

func (n *Notes) index(*session.Session, *Source, *Fact) error { return nil }
