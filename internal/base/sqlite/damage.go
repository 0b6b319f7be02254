package sqlite

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chainguard/internal/base/platform"
	"chainguard/internal/base/textfile"
)

// A report waits in a file until the user has seen it, because the process that meets the damage may have nobody to tell.
const (
	reportsFolder = "damage-reports"
	maxReportAge  = 7 * 24 * time.Hour
)

func report(keptAs, text string) {
	path := filepath.Join(filepath.Dir(keptAs), reportsFolder, filepath.Base(keptAs))
	_ = textfile.Write(path, []byte(text), 0o600) // doctor lists the copy too
}

func eachReport(dir string, visit func(path, text string)) {
	entries, _ := os.ReadDir(filepath.Join(dir, reportsFolder)) // there is seldom one
	for _, entry := range entries {
		path := filepath.Join(dir, reportsFolder, entry.Name())
		text, err := os.ReadFile(path)
		if info, statErr := entry.Info(); err == nil && statErr == nil && time.Since(info.ModTime()) < maxReportAge {
			visit(path, string(text))
		}
	}
}

// DamageReports describes the databases and logs in dir that were set aside, and that the user has not been told of.
func DamageReports(dir string) (texts []string) {
	eachReport(dir, func(_, text string) { texts = append(texts, text) })
	return texts
}

// ForgetDamageReports removes the reports that are among the texts shown to the user.
func ForgetDamageReports(dir string, shown []string) {
	if len(shown) == 0 {
		return
	}
	eachReport(dir, func(path, text string) {
		if slices.Contains(shown, text) {
			_ = os.Remove(path)
		}
	})
}

// The format of the write-ahead log: https://sqlite.org/fileformat2.html#walformat
const (
	logMagic        = 0x377f0682 // plus 1 if the checksums are big-endian
	logHeaderSize   = 32
	frameHeaderSize = 24
	maxPageSize     = 64 << 10

	// maxCheckedLog is far above what hooks leave. A longer log belongs to a process that is still running.
	maxCheckedLog = 1 << 20
)

// keepDamagedLog copies a damaged write-ahead log aside. SQLite would drop the writes after the damage without a word.
func keepDamagedLog(path string) {
	if !looksDamaged(path + "-wal") {
		return
	}
	// The first read may have overlapped a write.
	log, _ := textfile.ReadRaw(path+"-wal", maxCheckedLog)
	if !hidesCommits(bytes.NewReader(log)) {
		return
	}
	// The header changes whenever the log starts over, so one damage is reported once.
	aside := fmt.Sprintf("%s.damaged-log-%08x", path, crc32.ChecksumIEEE(log[:min(len(log), logHeaderSize)]))
	if !textfile.Exists(aside) && textfile.Write(aside, log, 0o600) == nil {
		report(aside, fmt.Sprintf("the write-ahead log of %s was damaged, so its latest changes may be lost. It is kept as %s",
			filepath.Base(path), aside))
	}
}

// looksDamaged runs in nearly every hook. It reads a frame at a time, because fresh memory costs more than a read.
func looksDamaged(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxCheckedLog {
		return false
	}
	log, err := platform.Open(path)
	if err != nil {
		return false
	}
	defer log.Close()
	return hidesCommits(log)
}

// hidesCommits reports whether a log has a broken header, or an intact commit behind a broken
// frame. A killed writer leaves neither: only its last frame can be incomplete.
func hidesCommits(log io.Reader) bool {
	header := make([]byte, logHeaderSize)
	if n, err := io.ReadFull(log, header); err != nil {
		return n > 0
	}
	magic := binary.BigEndian.Uint32(header)
	bigEndian := magic&1 == 1
	pageSize := binary.BigEndian.Uint32(header[8:])
	previous := [8]byte(header[24:])
	if magic&^1 != logMagic || pageSize > maxPageSize || logChecksum(bigEndian, [8]byte{}, header[:24]) != previous {
		return true
	}
	frame := make([]byte, frameHeaderSize+pageSize)
	for broken := false; ; {
		if _, err := io.ReadFull(log, frame); err != nil {
			return false
		}
		sum := [8]byte(frame[16:])
		sameSalt := bytes.Equal(frame[8:16], header[16:24])
		intact := sameSalt && logChecksum(bigEndian, previous, frame[:8], frame[frameHeaderSize:]) == sum
		if isCommit := binary.BigEndian.Uint32(frame[4:]) != 0; broken && intact && isCommit {
			return true
		}
		broken = broken || !intact
		previous = sum
	}
}

func logChecksum(bigEndian bool, previous [8]byte, parts ...[]byte) (sum [8]byte) {
	a := binary.BigEndian.Uint32(previous[:])
	b := binary.BigEndian.Uint32(previous[4:])
	for _, part := range parts {
		for ; len(part) >= 8; part = part[8:] {
			if bigEndian {
				a += binary.BigEndian.Uint32(part) + b
				b += binary.BigEndian.Uint32(part[4:]) + a
			} else {
				a += binary.LittleEndian.Uint32(part) + b
				b += binary.LittleEndian.Uint32(part[4:]) + a
			}
		}
	}
	binary.BigEndian.PutUint32(sum[:], a)
	binary.BigEndian.PutUint32(sum[4:], b)
	return sum
}
