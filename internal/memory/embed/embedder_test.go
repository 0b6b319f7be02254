package embed_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"chainguard/internal/memory/embed"
	"chainguard/internal/memory/embed/embedtest"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

func TestWithoutSetupTheErrorNamesTheRemedy(t *testing.T) {
	o := embed.Options{Home: t.TempDir()}
	_, embedErr := open(t, o).Embed(t.Context(), []string{"a"})
	_, idErr := open(t, o).ID()
	if embed.Installed(o) || !errors.Is(embedErr, embed.ErrNotInstalled) || !errors.Is(idErr, embed.ErrNotInstalled) {
		t.Errorf("got %v and %v", embedErr, idErr)
	}
	if entries, _ := os.ReadDir(o.Home); len(entries) > 0 {
		t.Errorf("wrote %v", entries)
	}
}

func TestLoadsOnNeedAndUnloadsWhenIdle(t *testing.T) {
	o := embedtest.Options(t)
	o.Idle = time.Millisecond
	e := open(t, o)
	_, err := e.ID()
	must(t, err)
	if e.Loaded() {
		t.Error("loaded before any need")
	}
	first := vectors(t, e, "a text")[0]
	eventually(t, "the unload", func() bool { return !e.Loaded() })
	if !slices.Equal(first, vectors(t, e, "a text")[0]) {
		t.Error("another vector after loading again")
	}
}

func TestAVectorDependsOnItsTextAlone(t *testing.T) {
	e := open(t, embedtest.Options(t))
	want := vectors(t, e, "open the file")[0]
	var group sync.WaitGroup
	for _, other := range []string{"close the door", "", "\xff", strings.Repeat("long ", 1<<20)} {
		group.Go(func() {
			got, err := e.Embed(t.Context(), []string{other, "open the file"})
			if err != nil || !slices.Equal(got[1], want) {
				t.Errorf("beside %.20q the vector changed (error %v)", other, err)
			}
		})
	}
	group.Wait()
	if !e.Loaded() {
		t.Error("unloaded before it was idle")
	}
}

func TestALongCallLetsOthersByOutlivesCloseAndCanBeCancelled(t *testing.T) {
	e := open(t, embedtest.Options(t))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan error)
	go func() {
		_, err := e.Embed(ctx, slices.Repeat([]string{"background work"}, 1<<20))
		done <- err
	}()
	eventually(t, "the load", e.Loaded)
	vectors(t, e, "a query")
	e.Close()
	if _, err := e.Embed(t.Context(), []string{"late"}); err == nil {
		t.Error("embedded after Close")
	}
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMaxTokensCutsTextsAndChangesTheID(t *testing.T) {
	o := embedtest.Options(t)
	usual := id(t, open(t, o))
	o.MaxTokens, o.Threads = 4, 2
	e := open(t, o)
	if got := vectors(t, e, "one two three", "one two", "one"); !slices.Equal(got[0], got[1]) || slices.Equal(got[1], got[2]) {
		t.Error("not cut after two words")
	}
	if id(t, e) == usual {
		t.Error("same ID")
	}
}

func id(t *testing.T, e *embed.Embedder) string {
	t.Helper()
	got, err := e.ID()
	must(t, err)
	return got
}
