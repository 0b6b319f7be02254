// Package download fetches a file of known size and checksum, and resumes where
// an earlier try stopped. It honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
package download

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// ErrChecksum is wrapped by the error for content that does not match its checksum.
var ErrChecksum = errors.New("the checksum is wrong")

// A File is a URL with the expected size and checksum of its content.
type File struct {
	URL     string
	Size    int64
	NewHash func() hash.Hash
	Sum     string // in hex
}

// A Client downloads into one folder, which only one process may use at a time.
type Client struct {
	Dir         string
	IdleTimeout time.Duration // how long to wait for the server to send more data
}

// Get downloads and verifies a file, and returns its path. It retries after a broken connection as long as each
// attempt makes progress. A partial download is kept for the next call, unless its checksum is wrong.
func (c Client) Get(ctx context.Context, file File, progress func(done int64)) (string, error) {
	if _, err := hex.DecodeString(file.Sum); err != nil || file.Sum == "" {
		return "", fmt.Errorf("%q is not a checksum", file.Sum)
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(c.Dir, file.Sum)
	_, absent := os.Stat(path)
	err := c.complete(ctx, file, path, progress)
	if errors.Is(err, ErrChecksum) && absent == nil {
		// The part that an earlier run left may be the corrupt one, so start again.
		err = c.complete(ctx, file, path, progress)
	}
	if err != nil {
		return "", err
	}
	return path, nil
}

func (c Client) complete(ctx context.Context, file File, path string, progress func(int64)) error {
	handle, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	part := &partial{file: handle, progress: progress}
	if err = c.fill(ctx, file, part); err == nil {
		err = verify(handle, file)
	}
	err = errors.Join(err, handle.Sync(), handle.Close())
	if errors.Is(err, ErrChecksum) {
		return errors.Join(err, os.Remove(path))
	}
	return err
}

func (c Client) fill(ctx context.Context, file File, part *partial) (err error) {
	if part.size, err = part.file.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	part.progress(min(part.size, file.Size))
	for part.size < file.Size {
		had := part.size
		err := c.extend(ctx, file, part)
		if part.size < file.Size && (part.size <= had || ctx.Err() != nil) {
			if err == nil {
				err = io.ErrUnexpectedEOF
			}
			return fmt.Errorf("stopped after %d of %d bytes: %w", part.size, file.Size, err)
		}
	}
	return nil
}

// extend makes one request for the rest of the file.
func (c Client) extend(ctx context.Context, file File, part *partial) error {
	body, resumed, err := c.open(ctx, file.URL, part.size)
	if err != nil {
		return err
	}
	defer body.Close()
	if !resumed {
		if err := part.restart(); err != nil {
			return err
		}
	}
	_, err = io.Copy(part, io.LimitReader(body, file.Size-part.size))
	return err
}

// Read returns a small document of at most limit bytes.
func (c Client) Read(ctx context.Context, url string, limit int64) ([]byte, error) {
	body, _, err := c.open(ctx, url, 0)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	content, err := io.ReadAll(io.LimitReader(body, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("the response is longer than %d bytes", limit)
	}
	return content, err
}

// Probe returns an error unless the server begins to send a file.
func (c Client) Probe(ctx context.Context, url string) error {
	body, _, err := c.open(ctx, url, 0)
	if err != nil {
		return err
	}
	return body.Close()
}

// open requests the content from an offset on. resumed is false if the server sends the whole content instead.
func (c Client) open(ctx context.Context, url string, from int64) (body io.ReadCloser, resumed bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, false, errors.Unwrap(err) // without the address, which may hold a password
	}
	request.Header.Set("Accept-Encoding", "identity")
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	ctx, cancel := context.WithCancelCause(ctx)
	watch := &watched{idleTimeout: c.IdleTimeout, cancel: cancel}
	watch.timer = time.AfterFunc(c.IdleTimeout, func() { cancel(fmt.Errorf("the server was silent for %s", c.IdleTimeout)) })
	response, err := http.DefaultClient.Do(request.WithContext(ctx)) //nolint:bodyclose // closed through watch
	if err != nil {
		watch.stop()
		return nil, false, err
	}
	watch.body = response.Body
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		watch.Close()
		return nil, false, fmt.Errorf("%s answered %s", request.URL.Redacted(), response.Status)
	}
	return watch, response.StatusCode == http.StatusPartialContent, nil
}

func verify(content io.ReadSeeker, file File) error {
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return err
	}
	digest := file.NewHash()
	if _, err := io.Copy(digest, content); err != nil {
		return err
	}
	if got := hex.EncodeToString(digest.Sum(nil)); got != file.Sum {
		return fmt.Errorf("%w: expected %s, got %s", ErrChecksum, file.Sum, got)
	}
	return nil
}

// A partial is a file that is being downloaded.
type partial struct {
	file     *os.File
	size     int64
	progress func(int64)
}

func (p *partial) Write(data []byte) (int, error) {
	n, err := p.file.WriteAt(data, p.size)
	p.size += int64(n)
	p.progress(p.size)
	return n, err
}

func (p *partial) restart() error {
	p.size = 0
	return p.file.Truncate(0)
}

// A watched is a response body that cancels its request when the server sends nothing for too long.
type watched struct {
	body        io.ReadCloser
	idleTimeout time.Duration
	timer       *time.Timer
	cancel      context.CancelCauseFunc
}

func (w *watched) Read(data []byte) (int, error) {
	w.timer.Reset(w.idleTimeout)
	return w.body.Read(data)
}

func (w *watched) Close() error {
	defer w.stop()
	return w.body.Close()
}

func (w *watched) stop() {
	w.timer.Stop()
	w.cancel(nil)
}
