package index

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/code"
)

const (
	// maxSourceSize is above the limit for checked files, for large declaration files.
	maxSourceSize  = 8 << 20
	maxOutlineSize = 64 << 20
	formerSuffix   = ".former"
	headerFields   = 4

	// skeletonSpeedup is about how much smaller a skeleton is than its file.
	skeletonSpeedup = 3

	// A file younger than this could change again within one tick of a coarse
	// clock, so its size and time prove nothing.
	settleTime = 2 * time.Second
	unsettled  = "unsettled"
)

var errNoAllowance = errors.New("left for later")

// An entry is a cached outline. On disk the table follows a line of the other fields,
// the table's length, which shows a write cut short by a crash, and the source's path.
type entry struct{ stamp, hash, table string }

func (p *Project) stamp(info fs.FileInfo) string {
	if time.Since(info.ModTime()).Abs() < settleTime {
		return unsettled
	}
	return p.version + "-" + strconv.FormatInt(info.Size(), 36) + "-" + strconv.FormatInt(info.ModTime().UnixNano(), 36)
}

func (p *Project) load(path string) *code.File {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || (err == nil && info.IsDir()) {
		return nil
	}
	if err != nil || !p.extractor.Handles(path) {
		return unreadable(path)
	}
	location := p.entryPath(path)
	stamp := p.stamp(info)
	cached := readEntry(location)
	if stamp == unsettled || cached.stamp != stamp {
		content, err := textfile.ReadRaw(path, maxSourceSize)
		if err == nil {
			cached, err = p.renew(path, location, stamp, content, cached)
		}
		if err != nil {
			return unreadable(path)
		}
	}
	return code.FromTable(path, cached.table, p.extractor.FoldCase)
}

// Former returns the outline of a file's earlier content. It is cached apart from the
// current one, as every edit in a turn is compared with the same content. It is nil if the allowance is too small.
func (p *Project) Former(path string, content []byte) (*code.File, error) {
	location := p.entryPath(path)
	if location != "" {
		location += formerSuffix
	}
	cached, err := p.renew(path, location, unsettled, content, readEntry(location))
	if errors.Is(err, errNoAllowance) {
		return nil, nil
	}
	return code.FromTable(path, cached.table, p.extractor.FoldCase), err
}

// renew parses content unless it is what old was made from.
func (p *Project) renew(path, location, stamp string, content []byte, old entry) (entry, error) {
	fresh := entry{stamp, p.version + digest(content), old.table}
	if fresh.hash != old.hash {
		cost := len(content)
		if p.extractor.Skeleton != nil {
			cost /= skeletonSpeedup
		}
		if !p.Workspace.Allowance.Afford(cost + fileCost) {
			return entry{}, errNoAllowance
		}
		var err error
		if fresh.table, err = p.extractor.Outline(p.Workspace.Context, path, content); err != nil {
			p.Fail(err)
			return entry{}, err
		}
	}
	if location != "" && fresh != old {
		header := fresh.stamp + " " + fresh.hash + " " + strconv.Itoa(len(fresh.table)) + " " + strconv.Quote(path)
		// Without a writable cache the next run only parses again.
		_ = textfile.Write(location, []byte(header+"\n"+fresh.table), 0o600)
		p.pruneIfDue(filepath.Dir(location))
	}
	return fresh, nil
}

// entryPath is keyed by path, so an edited file replaces its entry and the cache
// does not grow with every edit.
func (p *Project) entryPath(path string) string {
	folder := p.Workspace.SharedCacheDir
	if _, inside := p.Rel(path); inside {
		folder = p.Workspace.CacheDir
	}
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, "outlines", digest([]byte(path)))
}

func readEntry(location string) entry {
	raw, _ := textfile.ReadRaw(location, maxOutlineSize)
	header, table, _ := strings.Cut(string(raw), "\n")
	fields := strings.SplitN(header, " ", headerFields)
	if len(fields) != headerFields || fields[2] != strconv.Itoa(len(table)) {
		return entry{}
	}
	return entry{fields[0], fields[1], table}
}

func unreadable(path string) *code.File {
	file := code.FromTable(path, "", false)
	file.Broken = true
	return file
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}
