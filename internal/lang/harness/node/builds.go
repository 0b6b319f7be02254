package node

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/harness"
	"chainguard/internal/project/replica"
	"chainguard/internal/project/worktree"
)

// A build is a package's output folder from which the tests loaded code.
type build struct {
	folder string

	// ignored is set if git ignores it. A copy then has the user's build, whichever version of the source it holds.
	ignored bool

	// mapped is set if all that was loaded has source maps, and written is when the oldest of those files was made.
	mapped  bool
	written time.Time
}

func (a *attempt) loadedBuilds(ctx context.Context) []build {
	found := map[string]*build{}
	var folders []string
	for _, r := range a.all(kindLoaded) {
		folder := a.outputFolder(a.relative(r.File))
		info, err := os.Stat(r.File)
		if folder == "" || err != nil {
			continue
		}
		if found[folder] == nil {
			ignored := a.isIgnored(ctx, a.relative(r.File))
			found[folder] = &build{folder: folder, ignored: ignored, mapped: true, written: info.ModTime()}
			folders = append(folders, folder)
		}
		b := found[folder]
		b.mapped = b.mapped && r.Mapped
		if info.ModTime().Before(b.written) {
			b.written = info.ModTime()
		}
	}
	var builds []build
	for _, folder := range folders {
		// A committed lib is usually source.
		if b := found[folder]; b.ignored || path.Base(folder) == "dist" {
			builds = append(builds, *b)
		}
	}
	return builds
}

func (a *attempt) outputFolder(file string) string {
	names := strings.Split(path.Dir(file), "/")
	for i, name := range names {
		if isOutputName(name) && textfile.Exists(a.root, path.Join(names[:i]...), "package.json") {
			return path.Join(names[:i+1]...)
		}
	}
	return ""
}

func isOutputName(name string) bool {
	return strings.HasPrefix(name, "dist") ||
		slices.Contains([]string{"build", "built", "lib", "out", "output", "es", "esm", "cjs", ".build", ".next", ".output"}, name)
}

// missingBuilds returns the user's builds that the copy lacks, and that a failed import points to.
func (a *attempt) missingBuilds(ctx context.Context) (folders []string) {
	text := a.report.Process.Output
	for _, r := range a.records {
		text += "\n" + r.Message
	}
	notFound := regexp.MustCompile(`(?i)(cannot find|could not find|failed to (resolve|load)|ENOENT).*`)
	failures := strings.Join(notFound.FindAllString(text, -1), "\n")
	if a.report.Process.Exit == 0 || failures == "" {
		return nil
	}
	_ = replica.EachFolder(ctx, a.root, func(dir string) error { // only a cancel can fail, which the next run reports
		if !textfile.Exists(a.root, dir, "package.json") {
			return nil
		}
		name := readManifest(a.root, dir).Name
		isNamed := name != "" && regexp.MustCompile(`['"/]`+regexp.QuoteMeta(name)+`['"/]`).MatchString(failures)
		entries, _ := os.ReadDir(filepath.Join(a.origin, dir))
		for _, entry := range entries {
			folder := path.Join(dir, entry.Name())
			isOwn := dir == "." || isBelow(dir, a.job.Dir+"/") || strings.Contains(failures, folder)
			isWanted := isNamed || (isOwn && words.ContainsAny(failures, "/"+entry.Name(), entry.Name()+"/"))
			if isWanted && entry.IsDir() && isOutputName(entry.Name()) && !textfile.Exists(a.root, folder) && a.isIgnored(ctx, folder+"/") {
				folders = append(folders, folder)
			}
		}
		return nil
	})
	return folders
}

func (a *attempt) isIgnored(ctx context.Context, file string) bool {
	return worktree.Git(ctx, a.origin, "check-ignore", "--quiet", "--", file).Run() == nil
}

// runOnOwnBuilds runs a job in a copy, so that every build that its tests load was made from the copy's source.
// Only a run shows which those are, so the first is repeated, and later jobs build them beforehand.
func runOnOwnBuilds(ctx context.Context, job *harness.Job) (*harness.Report, error) {
	const maxRounds = 4
	list := filepath.Join(job.Cache, "node-builds")
	known, _ := os.ReadFile(list) // absent in the first job
	folders := strings.FieldsFunc(string(known), func(r rune) bool { return r == '\n' })
	for round := 1; ; round++ {
		// File systems stamp files with a coarser clock than ours, so the time comes from a file.
		started, err := touch(list, strings.Join(folders, "\n"))
		if err != nil {
			return nil, err
		}
		failed, err := rebuild(ctx, job, folders)
		if err != nil {
			return nil, err
		}
		done, err := runSelected(ctx, job)
		if err != nil {
			return nil, err
		}
		stale := append(done.staleBuilds(ctx, started), done.missingBuilds(ctx)...)
		switch {
		case failed != "":
			done.leak("the tests need "+failed+", which could not be built in a copy", "Give its package a build script that makes it.")
		case len(stale) > 0 && round == maxRounds:
			done.leak("the tests need "+stale[0]+", which was not built in the copy", "Build it in the test command.")
		case len(stale) > 0:
			folders = slices.Compact(slices.Sorted(slices.Values(append(folders, stale...))))
			continue
		}
		return done.report, nil
	}
}

func touch(file, content string) (time.Time, error) {
	if err := os.WriteFile(file, []byte(content+"\n"), 0o600); err != nil {
		return time.Time{}, err
	}
	info, err := os.Stat(file)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (a *attempt) staleBuilds(ctx context.Context, since time.Time) (folders []string) {
	for _, b := range a.loadedBuilds(ctx) {
		if b.ignored && !b.written.After(since) {
			folders = append(folders, b.folder)
		}
	}
	return folders
}

type manifest struct {
	Name                                   string
	Scripts, Dependencies, DevDependencies map[string]string
}

// readManifest returns an empty manifest for one that cannot be read.
func readManifest(root, dir string) (m manifest) {
	text, _ := textfile.Read(filepath.Join(root, dir, "package.json"), maxSourceBytes)
	_ = json.Unmarshal(text, &m)
	return m
}

// rebuild runs the build script of each folder's package, dependencies first. It returns a folder that it could not make.
func rebuild(ctx context.Context, job *harness.Job, folders []string) (failed string, err error) {
	manifests := map[string]manifest{}
	for _, folder := range folders {
		manifests[folder] = readManifest(job.Root, path.Dir(folder))
	}
	for pending := slices.Clone(folders); len(pending) > 0; {
		next := max(0, slices.IndexFunc(pending, func(folder string) bool {
			m := manifests[folder]
			return !slices.ContainsFunc(pending, func(other string) bool {
				return m.Dependencies[manifests[other].Name]+m.DevDependencies[manifests[other].Name] != ""
			})
		}))
		folder := pending[next]
		pending = slices.Delete(pending, next, next+1)
		if built, err := rebuildOne(ctx, job, folder, manifests[folder]); err != nil || !built {
			return folder, err
		}
	}
	return "", nil
}

func rebuildOne(ctx context.Context, job *harness.Job, folder string, m manifest) (bool, error) {
	names := []string{"build", "compile", "pretest", "prepare"}
	script := slices.IndexFunc(names, func(name string) bool { return m.Scripts[name] != "" })
	if script < 0 {
		return false, nil
	}
	// An incremental compiler would trust what the user's build left.
	root, err := os.OpenRoot(job.Root)
	if err != nil {
		return false, err
	}
	defer root.Close()
	states, _ := fs.Glob(root.FS(), path.Join(path.Dir(folder), "*.tsbuildinfo"))
	for _, old := range append(states, folder) {
		if err := root.RemoveAll(old); err != nil {
			return false, err
		}
	}
	building := harness.Job{
		Root: job.Root, Origin: job.Origin, Dir: path.Dir(folder), Command: "npm run " + names[script],
		Scratch: job.Scratch, Cache: job.Cache, Timeout: job.Timeout, Progress: job.Progress,
	}
	done, err := runOnce(ctx, &building)
	if err != nil {
		return false, err
	}
	return done.report.Process.Exit == 0 && done.report.Isolation != harness.Leaked && textfile.Exists(job.Root, folder), nil
}
