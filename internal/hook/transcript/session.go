package transcript

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A File is a transcript on disk, with what its first message says about it.
type File struct {
	Path     string
	Size     int64
	Modified time.Time

	// Session is empty if the file holds no message or names no session. Dir is the folder in which it began.
	Session, Dir string

	// HasMessages is false for a file of bookkeeping alone, or of another program. OfAgent is set for a sub-agent's own file.
	HasMessages, OfAgent bool

	// Agents are the files of the session's sub-agents.
	Agents []File

	began string
}

// Peek reads a transcript up to its first message.
func Peek(path string) (File, error) {
	input, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer input.Close()
	info, err := input.Stat()
	if err != nil {
		return File{}, err
	}
	file := File{Path: path, Size: info.Size(), Modified: info.ModTime()}
	c := newConversation(nil)
	err = new(lineReader).each(input, func(line string, _ int) bool {
		r, ok := c.parse(line)
		if ok && (r.kind == "user" || r.kind == "assistant") {
			first := r.entry("")
			file.HasMessages = true
			file.Session = first.Session
			file.Dir = first.Dir
			file.OfAgent = first.Agent != ""
			file.began = strings.Clone(r.timestamp)
		}
		return !file.HasMessages
	})
	return file, err
}

// Sessions gives each main transcript the files of its sub-agents, and counts those that belong to none.
// A session comes before its forks, and the longest copy of a session before the others.
func Sessions(files []File) (sessions []File, strays int) {
	agents := map[string][]File{}
	written := map[string]time.Time{}
	for _, file := range files {
		if file.OfAgent {
			agents[file.Session] = append(agents[file.Session], file)
		} else if last, known := written[file.Session]; !known || file.Modified.After(last) {
			written[file.Session] = file.Modified
		}
	}
	for _, file := range files {
		if _, hasMain := written[file.Session]; !hasMain {
			strays++
		} else if !file.OfAgent {
			file.Agents = agents[file.Session]
			sessions = append(sessions, file)
		}
	}
	slices.SortFunc(sessions, func(a, b File) int {
		// A fork has no files for the sub-agents that it repeats.
		return cmp.Or(min(len(b.Agents), 1)-min(len(a.Agents), 1), written[a.Session].Compare(written[b.Session]),
			cmp.Compare(a.Session, b.Session), cmp.Compare(b.Size, a.Size), cmp.Compare(a.Path, b.Path))
	})
	return sessions, strays
}

// Read is like the function [Read] for the file's content, with the records of its sub-agents in their place in time.
func (f File) Read(content io.Reader, visit func(Entry)) (Skipped, error) {
	agents := &agentFiles{}
	for _, file := range f.Agents {
		agents.waiting = append(agents.waiting, agentFile{path: file.Path, next: file.began})
	}
	return readMerged(content, agents, visit)
}

// endOfTime sorts after every timestamp. The client writes them all in UTC and at one length, so they compare as text.
const endOfTime = "~"

// An agentFile is read a stretch at a time, so that a session with hundreds of sub-agents holds only one open.
type agentFile struct {
	path   string
	offset int64

	// next is the timestamp of the record at offset.
	next string
}

type agentFiles struct {
	waiting []agentFile
	lines   lineReader
}

// addUntil adds the sub-agents' records that were written no later than a timestamp, oldest first.
func (a *agentFiles) addUntil(c *conversation, timestamp string) {
	for a != nil && timestamp != "" && len(a.waiting) > 0 {
		slices.SortStableFunc(a.waiting, func(x, y agentFile) int { return cmp.Compare(x.next, y.next) })
		if a.waiting[0].next > timestamp {
			return
		}
		limit := timestamp
		if len(a.waiting) > 1 {
			limit = min(limit, a.waiting[1].next)
		}
		if more := a.addStretch(c, &a.waiting[0], limit); !more {
			a.waiting = a.waiting[1:]
		}
	}
}

// addStretch adds one file's records up to a timestamp, and reports whether it has more.
func (a *agentFiles) addStretch(c *conversation, file *agentFile, limit string) (more bool) {
	input, err := os.Open(file.path)
	if err == nil {
		defer input.Close()
		err = a.lines.each(io.NewSectionReader(input, file.offset, 1<<62), func(line string, offset int) bool {
			if timestamp := gjson.Get(line, "timestamp").Str; timestamp > limit {
				file.next = strings.Clone(timestamp)
				file.offset += int64(offset)
				more = true
			} else if r, ok := c.parse(line); ok {
				r.agent = cmp.Or(r.agent, "subagent")
				c.add(r)
			}
			return !more
		})
	}
	c.afterGap = c.afterGap || err != nil
	return more
}
