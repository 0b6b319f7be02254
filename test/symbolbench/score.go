package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/check"
	"chainguard/internal/check/symbol"
	"chainguard/internal/project/workspace"
)

// wrongReceiver is the kind of planted call that has a target of its own.
const wrongReceiver = "wrongrecv"

// A score is the counts for one repository.
type score struct {
	ws                              *workspace.Workspace
	files, lines, findings, certain int
	unreadable, calls, judged       int
	planted, caught                 map[string]int // by kind
	byReceiver                      int            // caught because the receiver is undefined; the finding is named receiver.call
}

// A plant is a statement that calls something that is not there.
type plant struct {
	File       string `json:"file"`
	BeforeLine int    `json:"before_line"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Statement  string `json:"statement"`
}

func (s *score) sampleAndPlant(data, name string) error {
	sample, err := readLines(filepath.Join(data, "sample-"+name+".txt"))
	if err != nil {
		return err
	}
	for _, path := range sample {
		if err := s.untouched(path); err != nil {
			return err
		}
	}
	plants, err := readLines(filepath.Join(data, "planted-"+name+".jsonl"))
	if err != nil {
		return err
	}
	for i, line := range plants {
		var p plant
		if err = json.Unmarshal([]byte(line), &p); err == nil {
			err = s.try(p)
		}
		if err != nil {
			return fmt.Errorf("planted call %d of %s: %w", i+1, name, err)
		}
	}
	return nil
}

func (s *score) read(path string) ([]byte, error) {
	return textfile.Read(filepath.Join(s.ws.Root, path), workspace.MaxFileSize)
}

func (s *score) untouched(path string) error {
	if !symbol.Check.Applies(path) {
		return nil
	}
	content, err := s.read(path)
	if err != nil {
		return err
	}
	report, err := symbol.Inspect(&check.Pass{Workspace: s.ws, Path: path, Content: content})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	s.files++
	if report.Unreadable {
		s.unreadable++
		if *listFindings {
			fmt.Println("  parse errors in", path)
		}
	}
	s.lines += bytes.Count(content, []byte("\n"))
	s.calls += report.Calls
	s.judged += report.Judged
	for _, finding := range report.Findings {
		s.findings++
		if finding.Certain {
			s.certain++
		}
		if *listFindings {
			fmt.Printf("  finding (certain: %t) %s\n", finding.Certain, finding)
		}
	}
	return nil
}

// try inserts the statement, indented like the next line that has any text.
func (s *score) try(p plant) error {
	content, err := s.read(p.File)
	if err != nil {
		return err
	}
	// The added line lets a statement go after the end.
	lines := strings.SplitAfter(string(content)+"\n", "\n")
	if p.BeforeLine < 1 || p.BeforeLine > len(lines) {
		return fmt.Errorf("%s has no line %d; is it at the right commit?", p.File, p.BeforeLine)
	}
	head := strings.Join(lines[:p.BeforeLine-1], "")
	tail := strings.Join(lines[p.BeforeLine-1:], "")
	space := tail[:len(tail)-len(strings.TrimLeft(tail, " \t\n"))]
	planted := head + space[strings.LastIndexByte(space, '\n')+1:] + p.Statement + "\n" + tail
	findings, err := symbol.Check.Run(&check.Pass{Workspace: s.ws, Path: p.File, Content: []byte(planted)})
	s.planted[p.Kind]++
	if slices.ContainsFunc(findings, func(f diagnostic.Finding) bool { return f.Name == p.Name }) {
		s.caught[p.Kind]++
	} else if slices.ContainsFunc(findings, func(f diagnostic.Finding) bool { return isQualified(f.Name, p.Name) }) {
		s.caught[p.Kind]++
		s.byReceiver++
	} else if *listMisses {
		fmt.Printf("  missed (%s) %s:%d: %s\n", p.Kind, p.File, p.BeforeLine, p.Statement)
	}
	if errors.Is(err, check.ErrCannotTell) {
		return nil
	}
	return err
}

// isQualified reports whether a reference is a receiver and then the name, as in os.name or Os::name.
func isQualified(reference, name string) bool {
	receiver, ok := strings.CutSuffix(reference, name)
	return ok && strings.TrimRight(receiver, `.:>\`) != receiver
}

func (s *score) String() string {
	text := fmt.Sprintf("%d files (%d with parse errors), %d lines; %.2f false per 1,000 lines (%d, %d certain); calls judged %s",
		s.files, s.unreadable, s.lines, 1000*float64(s.findings)/float64(max(1, s.lines)), s.findings, s.certain, share(s.judged, s.calls))
	if len(s.planted) == 0 {
		return text
	}
	var planted, caught int
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(s.planted)) {
		kinds = append(kinds, kind+" "+share(s.caught[kind], s.planted[kind]))
		if kind != wrongReceiver {
			planted += s.planted[kind]
			caught += s.caught[kind]
		}
	}
	return fmt.Sprintf("%s\n  invented names caught %s; %s; %d of all these through an undefined receiver",
		text, share(caught, planted), strings.Join(kinds, ", "), s.byReceiver)
}

func share(part, whole int) string {
	return fmt.Sprintf("%.1f%% (%d/%d)", 100*float64(part)/float64(max(1, whole)), part, whole)
}
