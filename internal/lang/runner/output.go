package runner

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/shell"
)

// maxOutput is how much of a file of output is read: its start and its end, half each.
const maxOutput = 4 << 20

// clockSlack allows for file times, which the system takes from a coarser clock.
const clockSlack = 20 * time.Millisecond

// An output is what a whole command line printed.
type output struct {
	lines []string
	marks []mark

	// seen says how much of it the client kept.
	seen visibility
}

func (c Call) read() output {
	text := c.hide(c.Output)
	cut := c.OutputCut
	if saved, ok := c.readFile(c.OutputFile); ok {
		text = saved
		if end := strings.LastIndex(saved, "\n"+jobEnd); end >= 0 && strings.Count(saved[end:], "\n") <= 2 {
			text = saved[:end]
		}
		cut = false
	}
	out := output{lines: CleanLines(withoutSpacedRoot(text, c.Root))}
	out.seen = clientVisibility(out.lines)
	if cut {
		out.seen = fragment
	}
	if !slices.ContainsFunc(c.Script.Steps, func(step shell.Step) bool { return step.Background }) {
		out.marks = findMarks(c.Script, out.lines)
	}
	return out
}

// readFile returns the text of a file of output, with a mark like the client's where it leaves out the middle.
func (c Call) readFile(path string) (string, bool) {
	if !textfile.IsFile(path) {
		return "", false
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxOutput))
	if info, statErr := file.Stat(); statErr == nil && info.Size() > maxOutput {
		end := make([]byte, maxOutput/2)
		_, err = file.ReadAt(end, info.Size()-maxOutput/2)
		raw = append(fmt.Appendf(raw[:min(len(raw), maxOutput/2)], "\n... [%d characters truncated] ...\n", info.Size()-maxOutput), end...)
	}
	return c.hide(string(textfile.Decode(raw))), err == nil
}

func (c Call) hide(text string) string {
	if c.Hide == nil {
		return text
	}
	return c.Hide(text)
}

// wrote reports whether a file was last written while the call ran.
func (c Call) wrote(info os.FileInfo) bool {
	written := info.ModTime()
	return !c.Started.IsZero() && info.Mode().IsRegular() && written.After(c.Started.Add(-clockSlack)) &&
		(c.Ended.IsZero() || written.Before(c.Ended.Add(clockSlack)))
}

// outlasted reports whether the call took so long that a step with this time limit may have been stopped.
func (c Call) outlasted(limit time.Duration) bool {
	end := c.Ended
	if end.IsZero() {
		end = time.Now()
	}
	return limit > 0 && !c.Started.IsZero() && end.Sub(c.Started) >= limit
}

// logOf returns the file that holds all that a step printed and nothing older, or "".
func (c Call) logOf(index int) string {
	steps := c.Script.Steps
	path := steps[index].OutputFile
	if steps[index].Piped && index+1 < len(steps) && steps[index+1].Program() == "tee" && len(steps[index+1].Args) == 2 {
		index++
		path = from(steps[index].Dir, steps[index].Args[1])
	}
	info, err := os.Stat(path)
	if err != nil || !c.wrote(info) || slices.ContainsFunc(steps[index+1:], func(later shell.Step) bool { return writes(later, path) }) {
		return ""
	}
	return path
}

// A span is the lines between two marks, and the steps that printed them.
type span struct{ firstLine, endLine, firstStep, endStep int }

func (o output) spanOf(step, steps int) span {
	s := span{endLine: len(o.lines), endStep: steps}
	for _, m := range o.marks {
		if m.step > step {
			s.endLine, s.endStep = m.line, m.step
			break
		}
		s.firstLine, s.firstStep = m.line+1, m.step+1
	}
	return s
}

// withoutPrefixes removes the label that a tool which runs several tasks puts before each
// line, and puts each task's lines together. It returns nil if no line has a label.
func withoutPrefixes(lines []string, indented bool) []string {
	var labels, plain []string
	byLabel := map[string][]string{}
	for _, line := range lines {
		label, rest := cutLabel(line)
		if indented && label == "" && strings.HasPrefix(line, "  ") {
			label, rest = "  ", line[2:]
		}
		if label == "" {
			plain = append(plain, line)
			continue
		}
		if byLabel[label] == nil {
			labels = append(labels, label)
		}
		byLabel[label] = append(byLabel[label], rest)
	}
	if len(labels) == 0 {
		return nil
	}
	var all []string
	for _, label := range labels {
		all = append(all, byLabel[label]...)
	}
	return append(all, plain...)
}

// cutLabel recognises "web:test: ", "packages/web test: ", "@shop/web: ", "[web] ", "[web]: " and "web-1  | ".
func cutLabel(line string) (label, rest string) {
	line += " "
	if end := strings.Index(line, "]"); strings.HasPrefix(line, "[") && end > 0 {
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(line[end+1:], ":"), " "); ok {
			return line[:end+1], strings.TrimRight(rest, " ")
		}
	}
	if label, rest, ok := strings.Cut(line, " | "); ok && line[0] != ' ' && len(strings.Fields(label)) == 1 {
		return label, strings.TrimRight(rest, " ")
	}
	label, rest, ok := strings.Cut(line, ": ")
	at := strings.IndexAny(label, " :")
	isTask := at > 0 && !strings.Contains(label[at+1:], " ") && isTestName(label[at+1:])
	if ok && (isTask || (at < 0 && strings.HasPrefix(label, "@"))) {
		return label, strings.TrimRight(rest, " ")
	}
	return "", ""
}

// JobStatus returns the exit status with which the client ends a background job's file, and false while there is none.
func JobStatus(path string) (status int, ended bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	end := make([]byte, 64)
	size, _ := file.Seek(0, io.SeekEnd)
	n, _ := file.ReadAt(end, max(0, size-int64(len(end)))) // a short file is no error
	text := strings.TrimSpace(string(end[:n]))
	_, err = fmt.Sscanf(text[strings.LastIndexByte(text, '\n')+1:], jobEnd+"%d]", &status)
	return status, err == nil
}

const jobEnd = "[exited with code "
