package runner

import (
	"slices"
	"strconv"
	"strings"

	"chainguard/internal/base/words"
)

// parseDotnet reads VSTest, MSBuild's terminal logger and Microsoft.Testing.Platform, in every language.
func parseDotnet(lines []string) summary {
	var s summary
	total := false // whether a summary covers all test projects
	for i, line := range lines {
		text := dotnetText(line)
		label, value, _ := strings.Cut(text, ":")
		switch value = strings.TrimSpace(value); {
		case text == "" || s.readAssemblySummary(text):
		case isEntry(terminalSummary, label):
			if n := numbersIn(value); len(n) >= 4 {
				s.record(n[2], n[1], n[3])
			}
		case isEntry(totalLabels, label):
			s.readDotnetCounts(label, value, lines[i+1:])
		case isEntry(platformSummary, label):
			s.readPlatformVerdict(value)
			total = !strings.Contains(value, " - ") // a test program that runs by itself adds its name
		case isEntry(vstestStopped, text), strings.HasPrefix(text, "Test Run Aborted"),
			isEntry(failedLabels, label) && isPlatformError(lines[i:]):
			s.broken = "the test run failed"
		case strings.Contains(text, "aka.ms/testingplatform/exitcodes") && !s.failedAsEmpty:
			s.broken = "the test run failed"
		case words.ContainsAny(text, ".dll", ".exe") && hasEntry(vstestNoTests, text):
			s.record(0, 0, 0)
		default:
			s.readDotnetResult(lines, i, text)
		}
	}
	s.openEnded = !total
	return s
}

// dotnetText gives a line the spaces and colons of English.
func dotnetText(line string) string {
	if line = strings.TrimSpace(line); !words.ContainsAny(line, "  ", "\t", " :", "\u00a0", "\u202f", "：") {
		return line
	}
	return strings.ReplaceAll(strings.Join(strings.Fields(strings.ReplaceAll(line, "：", ":")), " "), " :", ":")
}

func isEntry(list, text string) bool {
	return text != "" && strings.Contains(list, text) && strings.Contains(list, "|"+text+"|")
}

func hasEntry(list, text string) bool {
	return words.ContainsAny(text, strings.Split(strings.Trim(list, "|"), "|")...)
}

// afterEntry returns what follows the entry that the text starts with, and a space.
func afterEntry(list, text string) (rest string, ok bool) {
	for entry := range strings.SplitSeq(strings.Trim(list, "|"), "|") {
		if rest, ok := strings.CutPrefix(text, entry); ok && strings.HasPrefix(rest, " ") {
			return rest[1:], true
		}
	}
	return "", false
}

func numbersIn(text string) (numbers []int) {
	for digits := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits[:min(len(digits), maxDigits)])
		numbers = append(numbers, n)
	}
	return numbers
}

// readAssemblySummary reads "Failed! - Failed: 1, Passed: 1, Skipped: 1, Total: 3, Duration: 9 ms - A.dll".
// Every language has the numbers in this order.
func (s *summary) readAssemblySummary(text string) bool {
	verdict, counts, _ := strings.Cut(text, "!")
	if counts == "" || strings.ContainsAny(verdict, "0123456789") || !words.ContainsAny(counts, ".dll", ".exe", ", Total: ") {
		return false
	}
	n := numbersIn(counts)
	if len(n) < 4 || n[0]+n[1]+n[2] > n[3] {
		return false
	}
	s.record(n[1], n[0], n[2])
	if isEntry(vstestFailed, verdict) {
		s.broken = "the test run failed"
	}
	return true
}

// readDotnetCounts reads the counts below a total. VSTest leaves out those that are 0.
func (s *summary) readDotnetCounts(totalLabel, total string, below []string) {
	var counts summary
	read := 0
	for _, line := range below[:min(len(below), 3)] {
		label, value, _ := strings.Cut(dotnetText(line), ":")
		n, _, isCount := leadingCount(value)
		switch {
		case isCount && isEntry(passedLabels, label):
			counts.passed += n
		case isCount && isEntry(failedLabels, label):
			counts.failed += n
		case isCount && isEntry(skippedLabels, label):
			counts.skipped += n
		default:
			continue
		}
		read++
	}
	// Any script may print "Total tests:" and "Passed:", but hardly with VSTest's indent.
	if read > 0 && (totalLabel != "Total tests" || strings.HasPrefix(below[0], "    ")) {
		s.record(counts.passed, counts.failed, counts.skipped)
		n, _, known := leadingCount(total) // it is "Unknown" after a crash
		s.incomplete = s.incomplete || !known || n > counts.passed+counts.failed+counts.skipped
	}
}

func (s *summary) readPlatformVerdict(text string) {
	verdict, _, _ := strings.Cut(text, " - ")
	switch verdict = strings.TrimRight(verdict, "! "); {
	case isEntry(platformNoTests, verdict):
		s.failedAsEmpty = true
	case !isEntry(platformPassed, verdict):
		s.broken = "the test run failed"
	}
}

// isPlatformError reports whether the first line is the count of test programs that crashed, which is above the total.
func isPlatformError(lines []string) bool {
	return slices.ContainsFunc(lines[1:min(len(lines), 3)], func(line string) bool {
		label, _, _ := strings.Cut(dotnetText(line), ":")
		return isEntry(totalLabels, label) && strings.HasPrefix(line, "  ") && !strings.HasPrefix(lines[0], "   ")
	})
}

// readDotnetResult reads the line of one test, or of one compile error.
func (s *summary) readDotnetResult(lines []string, i int, text string) {
	switch {
	case words.ContainsAny(text, "): error CS", "): error FS", "): error BC"):
		s.broken = "the code does not compile"
		place, message, _ := strings.Cut(text, "): error ")
		at := max(0, strings.LastIndexByte(place, '('))
		code, message, _ := strings.Cut(message, ": ")
		message, _, _ = strings.Cut(message, " [")
		s.addFailure(Failure{code, place[:at], numbersAfter("line " + place[at:])["line"], message})
	case strings.Contains(text, "): error TESTERROR:") && i+1 < len(lines):
		name, message, _ := strings.Cut(dotnetText(lines[i+1]), " (")
		_, message, _ = strings.Cut(message, "): ")
		_, message, _ = strings.Cut(message, ": ")
		s.failDotnet(name, message, lines[i+1:])
	case strings.HasSuffix(text, "s]") && strings.Contains(text, " ["):
		result := text[:strings.LastIndex(text, " [")]
		if name, ok := afterEntry(vstestFailed, result); ok {
			s.failDotnet(name, lines[min(i+2, len(lines)-1)], lines[i+1:])
			s.broken = "a test failed"
		} else if name, ok := afterEntry(vstestPassed, result); ok {
			s.passes = append(s.passes, name)
		}
	case strings.HasSuffix(text, "ms)") && strings.Contains(text, " ("):
		if name, ok := afterEntry(platformFailed, text[:strings.LastIndex(text, " (")]); ok && i+1 < len(lines) {
			s.failDotnet(name, lines[i+1], lines[i+1:])
		}
	}
}

func (s *summary) failDotnet(name, message string, below []string) {
	failure := Failure{Name: name, Message: strings.TrimSpace(message)}
	for _, line := range below[:min(len(below), 30)] {
		if _, place, ok := strings.Cut(line, ") in "); ok && strings.Contains(place, ":") {
			at := strings.LastIndexByte(place, ':')
			if numbers := numbersIn(place[at:]); len(numbers) == 1 {
				failure.File = place[:at]
				failure.Line = numbers[0]
				break
			}
		}
	}
	s.addFailure(failure)
}

func (s *summary) addFailure(failure Failure) {
	if len(s.failures) < maxFailures {
		s.failures = append(s.failures, failure)
	} else {
		s.moreFailures = append(s.moreFailures, failure.Name)
	}
}
