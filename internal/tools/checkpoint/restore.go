package checkpoint

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chainguard/internal/base/words"
	"chainguard/internal/enforce/guard"
	"chainguard/internal/enforce/track"
	"chainguard/internal/project/shell"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/history"
	"chainguard/internal/task/session"
)

// A restoration is the files of a checkpoint that differ from the present.
type restoration struct {
	*Checkpoint
	session *session.Session
	files   []File
	paths   []string
	writes  []shell.Write
}

func (c *Checkpoint) prepareRestore(ctx context.Context, s *session.Session, files []File, byPerson bool) (Plan, error) {
	r := &restoration{Checkpoint: c, session: s}
	for _, file := range files {
		if target := stored(s, absolute(s, file.Path)); target != file.Path {
			return Plan{}, fmt.Errorf("nothing was restored: %s now leads to %s; remove the link, or name the other files", file.Path, target)
		}
		now, _, err := look(s, file.Path)
		if err != nil {
			return Plan{}, fmt.Errorf("nothing was restored, since what is there cannot be saved first: %w", err)
		}
		if now != file {
			r.files = append(r.files, file)
			r.paths = append(r.paths, file.Path)
			r.writes = append(r.writes, shell.Write{Path: absolute(s, file.Path), Remove: !file.exists()})
		}
	}
	switch {
	case len(r.files) == 0:
		return Plan{Run: func() (string, error) { return "The files already are as in checkpoint " + c.Name + ".", nil }}, nil
	case byPerson || s.Project.Paused():
		return Plan{Requests: r.withOutside(nil), Run: r.run}, nil
	}
	rules, err := guard.Load(s)
	if err != nil {
		return Plan{}, err
	}
	verdict := rules.Judge(ctx, r.writes, false)
	if s.Project.Config.ObserveOnly {
		verdict = guard.Verdict{}
	}
	if verdict.Refusal != "" {
		return Plan{}, errors.New("nothing was restored: " + verdict.Refusal)
	}
	requests := r.withOutside(verdict.Requests)
	return Plan{Requests: requests, Run: func() (string, error) { return r.runTracked(ctx, rules, requests) }}, nil
}

// withOutside adds the question that the client would ask before a write outside the project.
func (r *restoration) withOutside(requests []approval.Request) []approval.Request {
	outside := outsiders(r.paths)
	for _, path := range outside {
		request := guard.Permission(path)
		request.Question = fmt.Sprintf("Restore %s from checkpoint %s? That is outside the project.", words.Line(words.Some(outside, 10, ", "), 1000), r.Name)
		requests = append(requests, request)
	}
	return requests
}

// runTracked is run as a call of the task's, which is recorded and checked like an edit.
func (r *restoration) runTracked(ctx context.Context, rules *guard.Rules, approved []approval.Request) (string, error) {
	s := r.session
	if s.ID == "" {
		return r.run()
	}
	call := &session.Call{ID: "restore-" + rand.Text(), Session: s.ID, Started: time.Now()}
	for _, request := range approved {
		call.Asked = append(call.Asked, request.Hash())
	}
	if err := track.Begin(ctx, s, rules, call, r.writes, nil); err != nil {
		return "", err
	}
	defer s.Calls.End(call)
	text, runErr := r.run()
	seen, observeErr := track.Observe(ctx, s, call, track.Hints{})
	report, err := track.Record(ctx, s, call, seen.Observations)
	return strings.TrimSpace(text + "\n" + report.Text()), errors.Join(runErr, observeErr, err)
}

func (r *restoration) run() (string, error) {
	contents := make([][]byte, len(r.files))
	for i, file := range r.files {
		var err error
		if contents[i], err = r.content(file); err != nil {
			return "", fmt.Errorf("nothing was restored: %w", err)
		}
	}
	// The limit on checkpoints must not prevent a restore.
	replaced, err := save(r.session, "before restoring "+r.Name, r.paths, math.MaxInt)
	if err != nil {
		return "", fmt.Errorf("nothing was restored, since %w", err)
	}
	for i, file := range r.files {
		if err := put(absolute(r.session, file.Path), file, contents[i]); err != nil {
			return "", fmt.Errorf("stopped after %d of %d files: %w. Checkpoint %s holds them as they were", i, len(r.files), err, replaced.ID)
		}
	}
	text := fmt.Sprintf("Restored %s. What that replaced is in checkpoint %s.", words.Some(r.paths, 10, ", "), replaced.ID)
	return text, r.session.Write(history.Add(r.session, history.Checkpoint, r.Name, text))
}

// put writes in place, which keeps a file's owner, links and mounts. A kill
// loses nothing, since both versions are in checkpoints by now.
func put(path string, file File, content []byte) error {
	if !file.exists() {
		return os.Remove(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	_ = os.Chmod(path, file.Mode|0o200) // it may be missing or another user's; the write reports that
	if err := overwrite(path, content, file.Mode); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm() == file.Mode {
		return nil
	}
	return os.Chmod(path, file.Mode)
}

// overwrite allocates the space for content before it changes the existing bytes,
// so that a full disk leaves the file as it was.
func overwrite(path string, content []byte, mode fs.FileMode) error {
	_, missing := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	shared := min(size, int64(len(content)))
	if _, err := file.Write(content[shared:]); err != nil {
		if err = errors.Join(err, file.Truncate(size), file.Close()); missing != nil {
			_ = os.Remove(path)
		}
		return err
	}
	if _, err = file.WriteAt(content[:shared], 0); err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Close())
}
