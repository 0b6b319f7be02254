package corrections

import (
	"os"
	"strings"
	"testing"
)

// score returns precision and recall on a labelled file, and the prompts judged wrongly.
func score(t *testing.T, file string) (precision, recall float64, wrong []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var hits, flagged, corrections, prompts float64
	for line := range strings.Lines(string(text)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue
		}
		prompts++
		want, got := fields[0] == "correction", IsCorrection(fields[2], nil)
		if want {
			corrections++
		}
		if got {
			flagged++
		}
		if want && got {
			hits++
		} else if want != got {
			wrong = append(wrong, line)
		}
	}
	if prompts != 100 {
		t.Fatalf("%s has %v prompts", file, prompts)
	}
	t.Logf("%s: %v of %v flagged are corrections; %v of %v corrections are found", file, hits, flagged, hits, corrections)
	return hits / flagged, hits / corrections, wrong
}

func TestTuningHalf(t *testing.T) {
	precision, recall, wrong := score(t, "testdata/tuning.tsv")
	if t.Log("\n", wrong); !(precision >= 0.9 && recall >= 0.75) {
		t.Errorf("precision %.2f, recall %.2f", precision, recall)
	}
}

// The held-out half's mistakes are not printed, so that nobody tunes to them.
func TestHeldOutHalf(t *testing.T) {
	if precision, recall, _ := score(t, "testdata/held-out.tsv"); !(precision >= 0.9 && recall >= 0.75) {
		t.Errorf("precision %.2f, recall %.2f", precision, recall)
	}
}

func TestOnlyThePersonsOwnWordsCount(t *testing.T) {
	for prompt, want := range map[string]bool{
		"no problem":                                              false,
		"what's wrong with this?":                                 false,
		"No problem. But don’t touch the CSS.":                    true,
		"Add a login page. Don't use jQuery.":                     false,
		"That's wrong, can you do it again?":                      true,
		"Looks good, but you forgot the docs":                     true,
		"NO, USE TABS":                                            true,
		"/review don't be gentle":                                 false,
		"See:\n```\nNo, that's wrong\n```":                        false,
		"> No, that's wrong\nis what she said":                    false,
		"":                                                        false,
		"\xff\xfe":                                                false,
		"Revert the last commit":                                  false,
		"Undo the migration that added this column":               false,
		"Roll back the last deploy on staging":                    false,
		"Revert that, it was fine before":                         true,
		"Can you undo what you did to the parser?":                true,
		"This is the third time, read the file first":             true,
		"For the second time: the port comes from the config":     true,
		"The cache is empty the second time it runs":              false,
		"The export still doesn't work":                           true,
		"Is the export still failing?":                            false,
		"Sorry, that is not correct. The limit is per user":       true,
		"Go on, you should have network access now":               false,
		"You should have asked first":                             true,
		strings.Repeat("Add a field. ", 200) + "Do not cache it.": false,
	} {
		if got := IsCorrection(prompt, nil); got != want {
			t.Errorf("%.60q: got %v", prompt, got)
		}
	}
	if !IsCorrection("Ce n'est pas ça", []string{"Pas ça"}) {
		t.Error("the user's own phrase was missed")
	}
}
