package index

import (
	"bufio"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
)

const (
	pruneEvery = 24 * time.Hour
	pruneLimit = 1000 // entries looked at in one go, since a hook is waiting
	pruneMark  = "pruned"
)

// pruneIfDue removes outlines whose source is gone, such as those of uninstalled
// dependencies. It runs only when the folder has just grown, and once a day.
func (p *Project) pruneIfDue(folder string) {
	if p.pruned[folder] {
		return
	}
	p.pruned[folder] = true
	mark := filepath.Join(folder, pruneMark)
	info, err := os.Stat(mark)
	if (err == nil && time.Since(info.ModTime()).Abs() < pruneEvery) || textfile.Write(mark, nil, 0o600) != nil {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, i := range rand.Perm(len(entries))[:min(len(entries), pruneLimit)] {
		if location := filepath.Join(folder, entries[i].Name()); p.Workspace.Context.Err() == nil && location != mark && isDead(location) {
			// What cannot be removed is only wasted space.
			_ = os.Remove(location)
		}
	}
}

func isDead(location string) bool {
	file, err := os.Open(location)
	if err != nil {
		return false
	}
	defer file.Close()
	// A temporary file is another hook's write in progress, or what a kill left.
	if strings.HasSuffix(location, ".tmp") {
		info, err := file.Stat()
		return err == nil && time.Since(info.ModTime()) > pruneEvery
	}
	header, _, _ := bufio.NewReader(file).ReadLine()
	fields := strings.SplitN(string(header), " ", headerFields)
	source, err := strconv.Unquote(fields[len(fields)-1])
	if err != nil {
		return true
	}
	_, err = os.Stat(source)
	return errors.Is(err, fs.ErrNotExist)
}
