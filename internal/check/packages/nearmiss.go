package packages

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// nearMiss reports whether name looks like a typo for target, and not like a
// related package. Both are in lower case. Names are compared word by word,
// because a long shared prefix says nothing: client-ecs is not a typo for client-eks.
func nearMiss(name, target string) bool {
	if name == target || abs(len(name)-len(target)) > 3 {
		return false
	}
	got, want := splitWords(name), splitWords(target)
	joinedGot := strings.Join(got, "")
	joinedWant := strings.Join(want, "")
	if joinedGot == joinedWant {
		// A scope is another owner's: babel-core is not @babel/core misspelt.
		return len(target) >= 5 && strings.Count(name, "/") == strings.Count(target, "/")
	}
	if len(got) != len(want) {
		related := strings.HasPrefix(joinedGot, joinedWant) || strings.HasPrefix(joinedWant, joinedGot)
		return !related && len(joinedWant) >= 10 && joinedGot[:min(1, len(joinedGot))] == joinedWant[:1] &&
			levenshtein.ComputeDistance(joinedGot, joinedWant) == 1
	}
	if len(got) == 2 && got[0] == want[1] && got[1] == want[0] {
		return !strings.Contains(name+target, "/")
	}
	for i := range got {
		if got[i] == want[i] || (isModulePath(target) && isShortTypo(got[i], want[i])) {
			continue
		}
		if otherVersion(got[i], want[i], i == len(got)-1) || !isTypo(got[i], want[i], len(got) > 1) {
			return false
		}
	}
	return true
}

// isModulePath reports whether a name starts with a host, as Go's do.
func isModulePath(name string) bool {
	host, _, ok := strings.Cut(name, "/")
	return ok && strings.Contains(host, ".")
}

// isShortTypo is a lost, doubled or swapped letter in a word of three. That is enough
// evidence only in a module's path, where the rest names one owner.
func isShortTypo(got, want string) bool {
	if len(want) != 3 || strings.ContainsAny(want, "0123456789") {
		return false
	}
	a := want[:1]
	b := want[1:2]
	c := want[2:]
	return slices.Contains([]string{a + b, a + c, b + c, a + want, a + b + b + c, want + c, b + a + c, a + c + b}, got)
}

func splitWords(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-_./@", r) })
}

// squash drops case and separators.
func squash(name string) string { return strings.Join(splitWords(strings.ToLower(name)), "") }

// otherVersion recognises versions of one package: psycopg and psycopg2, vue2-x and vue3-x.
func otherVersion(got, want string, last bool) bool {
	const digits = "0123456789"
	bareGot := strings.TrimRight(got, digits)
	bareWant := strings.TrimRight(want, digits)
	return bareGot == bareWant && (last || (bareGot != got && bareWant != want))
}

// isTypo reports whether one of two different words is a typo for the other. The shorter the word,
// the more typical the mistake must be. A word in a longer name counts as one letter longer.
func isTypo(got, want string, inLongerName bool) bool {
	size := len(want)
	if inLongerName {
		size++
	}
	start := 0
	for start < len(got) && start < len(want) && got[start] == want[start] {
		start++
	}
	added, lost := got[start:], want[start:]
	for added != "" && lost != "" && added[len(added)-1] == lost[len(lost)-1] {
		added = added[:len(added)-1]
		lost = lost[:len(lost)-1]
	}
	switch {
	case len(added) == 2 && len(lost) == 2 && added[0] == lost[1] && added[1] == lost[0]:
		return len(want) >= 4 || (len(want) == 3 && !inLongerName)
	case len(added)+len(lost) == 1:
		if doubled := start > 0 && (added + lost)[0] == want[start-1]; doubled {
			return len(want) >= 4
		}
		if start == 0 {
			// A letter in front makes a new name: preact, grequests.
			return lost != "" && size >= 7
		}
		return size >= 5 && (start < len(want) || added == "s" || len(want) >= 6)
	case len(added) == 1 && len(lost) == 1:
		return substitution(added[0], lost[0], start, size)
	case added == "rn" && lost == "m", added == "vv" && lost == "w":
		return size >= 5
	}
	return len(want) >= 9 && start > 0 && start < min(len(got), len(want)) && levenshtein.ComputeDistance(got, want) == 2
}

func substitution(got, want byte, position, size int) bool {
	both := func(group string) bool {
		return strings.IndexByte(group, got) >= 0 && strings.IndexByte(group, want) >= 0
	}
	switch {
	case both("il1") || both("o0"):
		return size >= 5
	case position == 0:
		return size >= 9
	case size == 5:
		const keyboard = "qwertyuiop asdfghjkl zxcvbnm"
		neighbours := strings.Contains(keyboard, string([]byte{got, want})) || strings.Contains(keyboard, string([]byte{want, got}))
		return neighbours || both("aeiouy") || both("ck") || both("sz")
	}
	return size > 5
}

// closest returns the candidate of which name is the nearest miss, or "".
func closest(name string, candidates []string, canonical func(string) string) string {
	name = canonical(name)
	var near []string
	for _, candidate := range candidates {
		if nearMiss(name, canonical(candidate)) {
			near = append(near, candidate)
		}
	}
	if near == nil {
		return ""
	}
	slices.Sort(near)
	return slices.MinFunc(near, func(a, b string) int {
		return levenshtein.ComputeDistance(name, canonical(a)) - levenshtein.ComputeDistance(name, canonical(b))
	})
}

func abs(n int) int { return max(n, -n) }
