package gate

import (
	"context"
	"slices"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence"
	"chainguard/internal/evidence/claim"
	"chainguard/internal/task/note"
	"chainguard/internal/task/session"
)

// maxClaims is how many claims of a message are checked.
const maxClaims = 20

// A contradiction is a claim in the agent's last message that the evidence speaks against.
type contradiction struct {
	claim claim.Claim
	facts string
}

func (c contradiction) item() Item {
	return Item{Text: "You wrote “" + words.Line(c.claim.Sentence, 200) + "”, but " + c.facts, Class: "claim", long: true,
		Remedy: "Make it true and show it with a run, or correct what you told the user."}
}

func (c contradiction) notice() string {
	return "Chainguard: the agent claims “" + words.Line(c.claim.Sentence, 120) + "”, but " + words.Line(c.facts, 300) + "."
}

// A claimCheck holds one Stop's message against the evidence.
type claimCheck struct {
	session *session.Session

	// challenged is set if the turn was already continued for a claim.
	challenged bool

	// found is nil if no claim is contradicted.
	found *contradiction
}

// checkClaims examines the message's claims. used is how often the turn has been continued.
func checkClaims(ctx context.Context, s *session.Session, message claim.Message, used int, reviews []*Review) (claimCheck, error) {
	check := claimCheck{session: s}
	if !s.Project.Config.Gate.Claims {
		return check, nil
	}
	var earlier claim.Claim
	check.challenged = used > 0 && note.ChallengedClaim.Load(s, &earlier)
	claims := message.Claims[:min(len(message.Claims), maxClaims)]
	if message.Excuse != nil {
		claims = append(claims, *message.Excuse)
	}
	// "Done." does not take a claim back.
	if check.challenged && len(claims) == 0 && !message.SpeaksOfChecks {
		claims = []claim.Claim{earlier}
	}
	if len(claims) == 0 {
		return check, nil
	}
	sources, err := evidenceFor(ctx, s, reviews)
	if err != nil {
		return check, err
	}
	for _, c := range claims {
		// With work in several worktrees, the claim may be about any of them.
		facts := make([]string, len(sources))
		for i, source := range sources {
			// A message that speaks of failures, where all are old, is taken to leave those out of its claim.
			ownsUp := message.MentionsFailure && source.Receipt != nil && source.Receipt.OnlyOldFailures
			if !ownsUp || c.Subject != claim.Tests {
				facts[i] = source.assessor.Against(c, source.Tests)
			}
		}
		if !slices.Contains(facts, "") {
			c.Sentence = words.Line(s.Project.Redact(c.Sentence), 200)
			c.Name = s.Project.Redact(c.Name)
			check.found = &contradiction{c, facts[0]}
			break
		}
	}
	return check, nil
}

// evidenceFor returns the reviews that know about tests. If there are none, it returns one with the session's runs.
func evidenceFor(ctx context.Context, s *session.Session, reviews []*Review) ([]*Review, error) {
	sources := slices.DeleteFunc(slices.Clone(reviews), func(r *Review) bool { return !r.changedCode && r.Tests.Run == nil })
	if len(sources) > 0 {
		return sources, nil
	}
	assessor, err := evidence.Assess(ctx, s, nil)
	if err != nil {
		return nil, err
	}
	return []*Review{{assessor: assessor, Tests: assessor.Tests()}}, nil
}

// challenge returns the item with which the turn is continued, once for each prompt, and the note that records it.
func (c claimCheck) challenge(used int) (items []Item, ops []session.Op) {
	s := c.session
	if c.found != nil && !c.challenged && used < s.Project.Config.Gate.MaxContinuations {
		return []Item{c.found.item()}, []session.Op{note.ChallengedClaim.Set(s, c.found.claim)}
	}
	if used == 0 && note.ChallengedClaim.Load(s, &claim.Claim{}) { // left by an earlier prompt
		return nil, []session.Op{note.ChallengedClaim.Clear(s)}
	}
	return nil, nil
}
