package manifest

import (
	"slices"
	"strconv"
	"strings"
)

const rangeOperators = "<>=!~^"

// outOfRange reports whether a version certainly lies outside a range as npm, Composer or PEP 440 writes it.
// What it cannot read, such as a tag, an address or a pre-release, is never out of range.
// Semver libraries read only one of these dialects, and compile their patterns when a hook starts.
func outOfRange(ecosystem Ecosystem, version, constraint string) bool {
	have, ok := versionNumbers(version)
	if !ok || strings.TrimSpace(constraint) == "" || strings.Contains(constraint, " - ") {
		return false
	}
	for alternative := range strings.FieldsFuncSeq(constraint, func(r rune) bool { return r == '|' }) {
		if !slices.ContainsFunc(comparisons(alternative), func(c string) bool { return violates(ecosystem, have, c) }) {
			return false
		}
	}
	return true
}

// comparisons splits ">= 1.2, <2" into ">=1.2" and "<2".
func comparisons(constraint string) (list []string) {
	operator := ""
	for word := range strings.FieldsSeq(strings.ReplaceAll(constraint, ",", " ")) {
		if strings.Trim(word, rangeOperators) == "" {
			operator = word
			continue
		}
		list = append(list, operator+word)
		operator = ""
	}
	return list
}

func violates(ecosystem Ecosystem, have []int, comparison string) bool {
	bound := strings.TrimLeft(comparison, rangeOperators)
	want, ok := versionNumbers(strings.TrimRight(bound, ".*xX"))
	if !ok {
		return false
	}
	// Only as many numbers count as the bound has, so "1.2" stands for every 1.2.x.
	have = slices.Concat(have, make([]int, len(want)))
	order := slices.Compare(have[:len(want)], want)
	fixed := len(want)
	switch strings.TrimSuffix(comparison, bound) {
	case ">=", ">":
		return order < 0
	case "<=":
		return order > 0
	case "<":
		return order >= 0
	case "^":
		if first := slices.IndexFunc(want, func(n int) bool { return n != 0 }); first >= 0 {
			fixed = first + 1
		}
	case "~", "~=":
		if fixed = max(1, len(want)-1); ecosystem == Npm {
			fixed = min(2, len(want))
		}
	case "", "=", "==", "===":
	default:
		return false
	}
	return order < 0 || !slices.Equal(have[:fixed], want[:fixed])
}

func versionNumbers(version string) (numbers []int, ok bool) {
	for part := range strings.SplitSeq(strings.TrimPrefix(version, "v"), ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, number)
	}
	return numbers, true
}
