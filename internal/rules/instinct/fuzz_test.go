package instinct

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"chainguard/internal/base/testenv"
	"chainguard/internal/base/testenv/property"
)

func soundRule(id string) *Instinct {
	return &Instinct{ID: id, Rule: "Use pnpm and never npm here", Domain: "node", Tags: []string{"node"}, Triggers: []string{"npm"},
		Action: Advise, Confidence: 0.7, MinConfidence: 0.5, ApprovedBy: Auto, Active: true}
}

// said encodes rules so that an empty list and an absent one compare equal.
func said(rules []*Instinct) string {
	encoded, _ := json.Marshal(rules)
	return string(encoded)
}

// A change is saved so that every other rule reads as before, or else the file is left alone.
func FuzzEdit(f *testing.F) {
	const entry = "rule: Use pnpm and never npm here, domain: d, tags: t, trigger_patterns: [npm], confidence: '0.7'"
	testenv.Seed(f, "version: 1.0 # v\ninstincts:\n  # first\n  a: &a {"+entry+"}\n  b:\n    <<: *a\n    rule: |\n      one two three\n      four five\n    outcome_log: [] # none\n",
		"- {"+entry+"}\n- {id: X y, "+entry+"}\n- 5\n", "instincts: ~\r\n", "# only\n")
	path := filepath.Join(f.TempDir(), "learned.instincts.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		testenv.Write(t, filepath.Dir(path), filepath.Base(path), text)
		var want []*Instinct
		err := Edit(path, func(book *Book) error {
			if len(book.Rules) > 0 {
				changed := *book.Rules[0]
				changed.Active = !changed.Active
				changed.Tags = []string{"changed"}
				if err := book.Put(&changed); err != nil {
					return err
				}
			}
			err := book.Put(soundRule(book.FreeID("added")))
			want = slices.Clone(book.Rules)
			return err
		})
		saved, _ := os.ReadFile(path)
		if err != nil {
			if string(saved) != text {
				t.Fatalf("%v, yet the file became %q", err, saved)
			}
			return
		}
		book, err := Read(path)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, saved)
		}
		if said(book.Rules) != said(want) {
			t.Fatalf("got  %s\nwant %s\nfrom:\n%s", said(book.Rules), said(want), saved)
		}
	})
}

func TestAnyRulesComeBackAsTheyWerePut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "learned.instincts.yaml")
	texts := rapid.SliceOfN(property.Text(), 1, 3)
	property.Check(t, func(r *rapid.T) {
		testenv.Write(t, filepath.Dir(path), filepath.Base(path),
			rapid.SampledFrom([]string{"", "# mine\r\nversion: '1.0'\r\n", "{instincts: {}}", "[]"}).Draw(r, "file"))
		var want []*Instinct
		for range 4 {
			rule := soundRule(rapid.SampledFrom([]string{"a", "no", "1e3", "null"}).Draw(r, "id"))
			rule.Rule, rule.Project = "Five words "+property.Text().Draw(r, "rule")+" at the least", property.Text().Draw(r, "project")
			rule.Tags, rule.Examples.Match, rule.Confidence = texts.Draw(r, "tags"), texts.Draw(r, "examples"),
				rapid.Float64Range(0, 1).Draw(r, "confidence")
			if rule.Validate() != nil {
				continue
			}
			if err := Edit(path, func(book *Book) error { return book.Put(rule) }); err != nil {
				r.Fatal(err)
			}
			if at := slices.IndexFunc(want, func(old *Instinct) bool { return old.ID == rule.ID }); at >= 0 {
				want[at] = rule
			} else {
				want = append(want, rule)
			}
			if book, err := Read(path); err != nil || said(book.Rules) != said(want) {
				saved, _ := os.ReadFile(path)
				r.Fatalf("%v: want %s in:\n%s", err, said(want), saved)
			}
		}
	})
}
