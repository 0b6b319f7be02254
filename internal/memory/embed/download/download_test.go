package download

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const content = "0123456789abcdefghijklmnopqrstuvwxyz"

func whole(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func sendTen(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	fmt.Fprint(w, content[:10])
	w.(http.Flusher).Flush()
}

func hangAfterTen(w http.ResponseWriter, r *http.Request) {
	sendTen(w, r)
	<-r.Context().Done()
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func send(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

// A lab answers each request with the next of its answers, and notes the ranges asked for.
type lab struct {
	Client
	file   File
	mu     sync.Mutex
	ranges []string
}

func newLab(t *testing.T, answers ...http.HandlerFunc) *lab {
	l := &lab{Client: Client{Dir: t.TempDir(), IdleTimeout: time.Minute}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		answer := answers[min(len(l.ranges), len(answers)-1)]
		l.ranges = append(l.ranges, r.Header.Get("Range"))
		l.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	l.file = File{server.URL, int64(len(content)), sha256.New, fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
	return l
}

func (l *lab) mustGet(t *testing.T, wantRanges ...string) {
	t.Helper()
	var done int64
	path, err := l.Get(t.Context(), l.file, func(n int64) { done = n })
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != content || done != l.file.Size {
		t.Errorf("got %q, with progress at %d", got, done)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Equal(l.ranges, wantRanges) {
		t.Errorf("asked for %q, want %q", l.ranges, wantRanges)
	}
}

func (l *lab) mustFail(t *testing.T, want string) {
	t.Helper()
	if _, err := l.Get(t.Context(), l.file, func(int64) {}); err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error with %q", err, want)
	}
}

func TestGoesOnAfterABrokenConnection(t *testing.T) {
	newLab(t, sendTen, whole).mustGet(t, "", "bytes=10-")
}

func TestALaterCallResumes(t *testing.T) {
	l := newLab(t, sendTen, http.NotFound, whole)
	l.mustFail(t, "stopped after 10 of 36 bytes")
	l.mustGet(t, "", "bytes=10-", "bytes=10-")
	l.mustGet(t, "", "bytes=10-", "bytes=10-") // complete: no request
}

func TestStartsAgainWhenTheServerIgnoresTheRange(t *testing.T) {
	newLab(t, sendTen, send(content)).mustGet(t, "", "bytes=10-")
}

func TestGivesUpWhenNoTryGetsFurther(t *testing.T) {
	newLab(t, sendTen).mustFail(t, "unexpected EOF")
}

func TestWrongContentIsNotKept(t *testing.T) {
	l := newLab(t, send(strings.ToUpper(content)), whole)
	l.mustFail(t, "checksum is wrong")
	l.mustGet(t, "", "")
}

func TestADamagedPartIsFetchedAgain(t *testing.T) {
	l := newLab(t, whole)
	if err := os.WriteFile(filepath.Join(l.Dir, l.file.Sum), []byte("junk"), 0o600); err != nil {
		t.Fatal(err)
	}
	l.mustGet(t, "bytes=4-", "")
}

func TestReadsNoMoreThanTheStatedSize(t *testing.T) {
	newLab(t, send(content+"more")).mustGet(t, "")
}

func TestGivesUpOnASilentServer(t *testing.T) {
	l := newLab(t, hangAfterTen, hang)
	l.IdleTimeout = 50 * time.Millisecond
	l.mustFail(t, "silent")
}

func TestCancellingKeepsThePart(t *testing.T) {
	l := newLab(t, hangAfterTen, whole)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := l.Get(ctx, l.file, func(done int64) {
		if done == 10 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	l.mustGet(t, "", "bytes=10-")
}

func TestAStatedChecksumCannotNameAPath(t *testing.T) {
	l := newLab(t, whole)
	l.file.Sum = "../outside"
	l.mustFail(t, "not a checksum")
}

func TestErrorsHideAPassword(t *testing.T) {
	l := newLab(t, http.NotFound)
	l.file.URL = strings.Replace(l.file.URL, "//", "//me:secret@", 1)
	l.mustFail(t, "me:xxxxx@")
}
