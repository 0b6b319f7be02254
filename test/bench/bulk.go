package main

import "fmt"

const (
	bulkFiles = 2000
	bulkLines = 100
)

// bulkCase fails unless the first Stop finds the one file that a formatter broke, the last of many.
var bulkCase = benchCase{"First Stop after 2,000 Python files, one broken", 0, false, "enforcer", "Stop", reformat, func(*session) {}}

func reformat(s *session) {
	name := func(n int) string { return fmt.Sprintf("src/area%02d/file%04d.py", n/50, n) }
	text := func(n, version int) string {
		content := fmt.Sprintf(pythonHead, revision(version))
		for part := range bulkLines / 16 {
			content += fmt.Sprintf(pythonPart, n*10+part)
		}
		return content
	}
	files := map[string]string{}
	for n := range bulkFiles {
		files[name(n)] = text(n, 0)
	}
	s.fail(writeFiles(s.project, files))
	s.fail(s.lab.commit(s.project))
	s.prompt("Reformat all the modules, please.")
	broken := name(bulkFiles - 1)
	s.bash("black src", func() {
		for n := range bulkFiles {
			s.write(name(n), text(n, 1))
		}
		s.write(broken, text(bulkFiles-1, 1)+"def f():\nreturn 1\n")
	})
	said := s.stop()
	s.expect(mentions(said, "not done yet") && mentions(said, broken+":"), "the turn ended on a syntax error: %s", said.Raw)
}
