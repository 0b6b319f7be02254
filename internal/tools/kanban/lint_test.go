package kanban

import (
	"strings"
	"testing"

	"chainguard/internal/base/testenv"
)

func TestALineThatIsMisreadIsNamed(t *testing.T) {
	for lines, want := range map[string]string{
		"title: A\n  status: done":           "line 3: the key status is not read; did you mean column?",
		"Title: A":                           "line 2: the key Title is not read; did you mean title?",
		"title: A\n  dependsOn: [b]":         "line 3: the key dependsOn is not read; did you mean depends_on?",
		"title: Fix bug #12":                 `line 2: YAML reads "#12" as a comment`,
		"title: A\n  tags: #bug":             `line 3: YAML reads "#bug" as a comment`,
		"title: A\n  priority: hihg":         `line 3: the priority "hihg" counts as medium; did you mean high?`,
		"title: A\n  depends_on: b, nope":    `line 3: no card has the id "nope"`,
		"title: A\n  depends_on: [Second]":   `line 3: no card has the id "Second", so it blocks nothing; did you mean b?`,
		"id: b":                              `line 2: another card also has the id "b"`,
		"title: A # soon\n  depends_on: old": "",
		"{column: done, status: paid, due: May, size: 3, owner: me}": "",
	} {
		got := ""
		s := storeWith(t, "cards:\n- "+lines+"\n- {id: b, title: Second}\n").WarningTo(func(problem string) { got += problem })
		testenv.Write(t, s.Dir, ".claude/archive.yaml", "- id: old\n")
		if must(s.Read()); !strings.Contains(got, want) || strings.Count(got, "line ") != min(1, len(want)) {
			t.Errorf("%s gives %q, want %q", lines, got, want)
		}
	}
	for _, key := range []string{"Cards", "tasks"} {
		_, err := storeWith(t, "columns: [a, b]\n"+key+":\n- title: A\n").Add(Fields{Title: "B"})
		wantError(t, err, "line 2: the cards are under")
	}
}

func TestADeletedCardComesBackWhole(t *testing.T) {
	const card = "- id: a1 # mine\n  title: Coupons\n  owner: Zoë\n  detail_file: cards/a1.md\n"
	s := storeWith(t, "cards:\n"+card)
	testenv.Write(t, s.Dir, ".claude/cards/a1.md", "Gr\xf6\xdfen\r\n")
	answer := must(s.Delete("a")).Text()
	if !strings.Contains(answer, "cards/a1.md") || !strings.HasSuffix(answer, "board restore a1") || s.text("cards/a1.md") != "" {
		t.Errorf("the answer is %q", answer)
	}
	must(s.Restore("a1"))
	if !strings.Contains(s.text(boardFile), card) || s.text("cards/a1.md") != "Gr\xf6\xdfen\r\n" {
		t.Errorf("restored %q with the detail %q", s.text(boardFile), s.text("cards/a1.md"))
	}
	_, err := s.Restore("a1")
	wantError(t, err, "on the board already")
}
