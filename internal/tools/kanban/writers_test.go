package kanban

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chainguard/internal/base/testenv"
)

// TestMain lets the test program stand in for another process that writes.
func TestMain(m *testing.M) {
	s := storeIn(os.Getenv("WRITER_ROOT"), os.Getenv("WRITER_HOME"))
	switch os.Getenv("WRITER") {
	case "add":
		for range 5 {
			must(s.Add(Fields{Title: "Card"}))
		}
	case "shuttle":
		for fmt.Println("started"); ; {
			if _, err := s.Archive("c0000001"); err != nil {
				must(s.Restore("c0000001"))
			}
		}
	default:
		os.Exit(m.Run())
	}
}

func writer(t *testing.T, s Store, job string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), must(os.Executable()))
	command.Env = append(os.Environ(), "WRITER="+job, "WRITER_ROOT="+s.Dir, "WRITER_HOME="+s.project.Home)
	command.Stderr = os.Stderr
	return command
}

func TestTwentyWritersLoseNoCard(t *testing.T) {
	testenv.Slow(t, "starts twenty processes")
	s := storeIn(t.TempDir(), t.TempDir())
	var writers []*exec.Cmd
	for i := range 20 {
		if writers = append(writers, writer(t, s, "add")); writers[i].Start() != nil {
			t.Fatal("a writer did not start")
		}
	}
	for _, w := range writers {
		if err := w.Wait(); err != nil {
			t.Error(err)
		}
	}
	if cards, files := len(must(s.Read()).Cards), must(os.ReadDir(s.path(""))); cards != 100 || len(files) != 1 {
		t.Errorf("%d cards, and the files %v", cards, files)
	}
}

func TestAKillInMidArchiveLosesNoCard(t *testing.T) {
	s := storeWith(t, manyCards(3))
	inBoth := 0
	for range 40 {
		w := writer(t, s, "shuttle")
		output := must(w.StdoutPipe())
		if err := w.Start(); err != nil {
			t.Fatal(err)
		}
		must(bufio.NewReader(output).ReadString('\n'))
		time.Sleep(rand.N(10 * time.Millisecond))
		_ = w.Process.Kill()
		_ = w.Wait()
		if b := must(s.Read()); len(b.Cards)+len(must(s.Archived(b))) != 3 {
			t.Fatalf("board:\n%s\narchive:\n%s", s.text(boardFile), s.text(archiveFile))
		}
		if strings.Contains(s.text(boardFile), "id: c0000001") && strings.Contains(s.text(archiveFile), "id: c0000001") {
			inBoth++
		}
	}
	t.Logf("%d of 40 kills fell between the two writes", inBoth)
	must(s.Add(Fields{Title: "The lock is free"}))
	if left := must(filepath.Glob(s.path(".*.tmp"))); len(left) > 0 {
		t.Errorf("left over: %v", left)
	}
}

func TestArchivingACardThatAKillLeftInBothFiles(t *testing.T) {
	s := storeWith(t, manyCards(2))
	must(s.Archive("c0000001"))
	if err := os.WriteFile(s.path(boardFile), []byte(manyCards(2)), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := must(s.History()); len(got) != 0 {
		t.Errorf("listed twice: %s", ids(got))
	}
	if must(s.Archive("c0000001")); ids(must(s.History())) != "c0000001" {
		t.Errorf("the archive is:\n%s", s.text(archiveFile))
	}
}
