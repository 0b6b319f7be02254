package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A lab is the scratch folder of one run, with its home, baseline and projects.
type lab struct {
	checkout string
	scratch  string
	env      []string
	empty    string // the empty Go program
	files    int
	large    string // the large repository, once a case has needed it
	sessions int
}

func newLab(checkout, scratch string, files int) (*lab, error) {
	checkout, err := filepath.Abs(checkout)
	if err != nil {
		return nil, err
	}
	if err := os.Mkdir(scratch, 0o700); err != nil {
		return nil, err
	}
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return nil, err
	}
	l := &lab{checkout: checkout, scratch: scratch, files: files, empty: filepath.Join(scratch, "empty")}
	l.env = []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + scratch,
		"CHAINGUARD_HOME=" + filepath.Join(scratch, "state"),
		"CLAUDE_PLUGIN_ROOT=" + l.checkout,
		"GIT_CONFIG_NOSYSTEM=1",
	}
	err = writeFiles(scratch, map[string]string{
		"state/config.yaml": "checks: {checkers: false}\ntrust: {projects: ['" + scratch + "']}\n",
		"empty.go":          "package main\n\nfunc main() {}\n",
		".gitconfig":        "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n[maintenance]\nauto = false\n",
	})
	if err != nil {
		return nil, err
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", l.empty, l.empty+".go")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, _, err = timed(build)
	return l, err
}

func (l *lab) newSession(c benchCase) (*session, error) {
	l.sessions++
	id := fmt.Sprintf("00000000-0000-4000-8000-%012d", l.sessions)
	project, err := l.project(c.large)
	if err != nil {
		return nil, err
	}
	s := &session{lab: l, id: id, project: project}
	s.start("startup")
	s.prompt("/chainguard:scope src/")
	return s, s.err
}

// project makes a repository. The large one is made once and shared.
func (l *lab) project(large bool) (string, error) {
	if large && l.large != "" {
		return l.large, nil
	}
	root := filepath.Join(l.scratch, fmt.Sprint("shop", l.sessions))
	files := projectFiles()
	if large {
		l.large = root
		for n := len(files); n < l.files; n++ {
			files[fmt.Sprintf("src/area%d/part%d/file%d.ts", n/1000, n/20%50, n)] = fmt.Sprintf("export const n = %d;\n", n)
		}
	}
	if err := writeFiles(root, files); err != nil {
		return "", err
	}
	return root, l.commit(root)
}

func (l *lab) commit(root string) error {
	for _, args := range [][]string{
		{"init", "-q"},
		{"-c", "core.bigFileThreshold=1", "add", "-A"}, // one pack instead of a file for each object
		{"commit", "-q", "--allow-empty", "-m", "Start"},
	} {
		if _, _, err := timed(l.command(root, "git", args...)); err != nil {
			return err
		}
	}
	return nil
}

func (l *lab) command(project, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = project
	cmd.Env = append([]string{"CLAUDE_PROJECT_DIR=" + project}, l.env...)
	return cmd
}

// writeFiles dates the files in the past: git reads again any that is as new as its index.
func writeFiles(root string, files map[string]string) error {
	past := time.Now().Add(-time.Hour)
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := writeFile(path, content); err != nil {
			return err
		}
		if err := os.Chtimes(path, past, past); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// timed runs a command with pipes for its output, as the client does.
func timed(cmd *exec.Cmd) (stdout string, took time.Duration, err error) {
	var out, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &stderr
	started := time.Now()
	err = cmd.Run()
	took = time.Since(started)
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return out.String(), took, err
}
