package verify

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/version"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/manifest"
	"chainguard/internal/project/filekind"
	"chainguard/internal/project/replica"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task/verification"
)

// maxStoredAge bounds the trust in what no key can see, such as a database or the date.
const maxStoredAge = time.Hour

type storedResult struct {
	// Change identifies the files and options, and Environment what else the tests ran on.
	Change, Environment string
	Result              *verification.Result
}

func (v *verifier) storedPath() string {
	return filepath.Join(v.session.Project.CacheDir(v.tree), "verification.json")
}

// stored returns the last result, if nothing that it depends on has changed.
func (v *verifier) stored(runs []*suiteRun) *verification.Result {
	var last storedResult
	content, err := os.ReadFile(v.storedPath())
	if v.Fresh || err != nil || json.Unmarshal(content, &last) != nil || last.Result == nil {
		return nil
	}
	if age := time.Since(last.Result.At); age < 0 || age > maxStoredAge {
		return nil
	}
	if last.Change != v.changeKey(runs) || last.Environment == "" || last.Environment != v.environmentKey(runs) {
		return nil
	}
	last.Result.Stored = true
	last.Result.BaseVersions = v.result.BaseVersions
	return last.Result
}

// store keeps a result for the next run. One that another try may well improve is not kept, and neither is any in a sandbox.
func (v *verifier) store(runs []*suiteRun) {
	if v.result.Outcome == verification.Unproven || len(v.result.OtherFailures) > 0 {
		_ = textfile.Remove(v.storedPath())
		return
	}
	if content, err := json.Marshal(storedResult{v.changeKey(runs), v.environmentKey(runs), v.result}); err == nil {
		_ = textfile.Write(v.storedPath(), []byte(v.session.Project.Redactor().Value(string(content))), 0o600)
	}
}

func (v *verifier) changeKey(runs []*suiteRun) string {
	hash := sha256.New()
	fmt.Fprintln(hash, version.Number, v.result.Content, v.result.Head, v.change.base, v.Branch != nil, v.Related, v.Timeout)
	for _, f := range v.change.files {
		// A new file that is not source may be one that the tests left behind. Content covers it.
		if f.old.Exists || filekind.IsSource(f.path) {
			fmt.Fprintln(hash, f.path, f.old.Exists, worktree.VersionOf(f.old.Content), f.now.Mode)
		}
	}
	for _, r := range runs {
		fmt.Fprintln(hash, r.command.Line())
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// environmentKey covers variables, toolchains, installed packages and ignored files. It is "" if they cannot be read.
func (v *verifier) environmentKey(runs []*suiteRun) string {
	hash := sha256.New()
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		if !words.HasAnyPrefix(variable, "_=", "PWD=", "OLDPWD=", "SHLVL=", "COLUMNS=", "LINES=", "CHAINGUARD_", "CLAUDE") {
			fmt.Fprintln(hash, variable)
		}
	}
	for program := range strings.FieldsSeq("go node python python3 pytest cargo java php ruby dotnet") {
		if found, err := exec.LookPath(program); err == nil {
			info, _ := os.Stat(found)
			writeStamp(hash, found, info)
		}
	}
	reader := manifest.NewReader(v.tree.Root, nil)
	for _, r := range runs {
		for _, ecosystem := range []manifest.Ecosystem{manifest.Npm, manifest.PyPI, manifest.Composer} {
			fmt.Fprintln(hash, reader.Installed(v.tree.Abs(r.suites[0].Dir), ecosystem))
		}
	}
	listing, err := replica.List(v.ctx, v.tree.Root)
	if err != nil {
		return ""
	}
	for _, entry := range listing.Entries {
		isLog := slices.Contains([]string{".log", ".out"}, filepath.Ext(entry.Path))
		if entry.Ignored != "" && !entry.Info.IsDir() && !isLog {
			writeStamp(hash, entry.Path, entry.Info)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func writeStamp(hash io.Writer, name string, info os.FileInfo) {
	if info != nil {
		stamp, _ := worktree.TimedStamp(info)
		fmt.Fprintln(hash, name, stamp)
	}
}
