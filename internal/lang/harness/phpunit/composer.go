package phpunit

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"chainguard/internal/base/diagnostic"
	"chainguard/internal/base/textfile"
	"chainguard/internal/lang/harness"
	"chainguard/internal/lang/harness/reports"
	"chainguard/internal/project"
)

// A composerFile is the part of composer.json that says where classes are.
type composerFile struct {
	Autoload    json.RawMessage `json:"autoload"`
	AutoloadDev json.RawMessage `json:"autoload-dev"`
	Config      struct {
		VendorDir     string `json:"vendor-dir"`
		Authoritative bool   `json:"classmap-authoritative"`
	} `json:"config"`
}

func readComposer(root, dir string) (file composerFile) {
	_ = json.Unmarshal([]byte(reports.Text(root, dir, "composer.json")), &file) // what could not be read has its default
	return file
}

func (f composerFile) vendor() string { return cmp.Or(f.Config.VendorDir, "vendor") }
func (f composerFile) rules() string  { return string(f.Autoload) + string(f.AutoloadDev) }

// copyVendor copies the installed packages. A link would not do: PHP resolves it, and Composer's autoloader and
// the runners find the project from their own place.
func copyVendor(ctx context.Context, job *harness.Job) error {
	for dir := path.Clean(job.Dir); ; dir = path.Dir(dir) {
		vendor := path.Join(dir, readComposer(job.Origin, dir).vendor())
		if filepath.IsLocal(vendor) && textfile.Exists(job.Origin, vendor, "autoload.php") {
			if err := copyFolder(ctx, job, vendor); err != nil {
				return err
			}
		}
		if dir == "." {
			return nil
		}
	}
}

func copyFolder(ctx context.Context, job *harness.Job, folder string) error {
	from := project.Resolve(filepath.Join(job.Origin, folder))
	to := filepath.Join(job.Root, folder)
	if info, err := os.Lstat(to); err == nil && !info.IsDir() {
		_ = os.Remove(to) // a link; if it stays, the run is seen to leak
	}
	return filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		target := to + strings.TrimPrefix(source, from)
		if _, err := os.Lstat(target); err == nil {
			return nil
		}
		switch {
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o755)
		case entry.Type()&fs.ModeSymlink != 0:
			return os.Symlink(linkTarget(job, source), target)
		case entry.Type().IsRegular():
			return copyFile(source, target, entry)
		}
		return nil
	})
}

// linkTarget makes a package from a path repository in the project lead to the copy's version of it.
func linkTarget(job *harness.Job, link string) string {
	target := project.Resolve(link)
	if rel, inside := project.Within(job.Origin, target); inside {
		return filepath.Join(job.Root, rel)
	}
	return target
}

func copyFile(source, target string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return os.WriteFile(target, content, info.Mode().Perm()|0o200)
}

// refreshAutoloader writes the copy's autoloader again if it may not fit the copy's files. Otherwise a class that the
// change removed or moved would be missing on the base too, and a new failure would look old.
func refreshAutoloader(ctx context.Context, job *harness.Job) ([]diagnostic.Gap, error) {
	here := readComposer(job.Root, job.Dir)
	rewritten := filepath.Join(job.Cache, "autoloader-rewritten")
	listsClasses := here.Config.Authoritative || strings.Contains(here.rules(), `"classmap"`)
	fits := here.rules() == readComposer(job.Origin, job.Dir).rules() && (!listsClasses || hasSameSource(job))
	if !job.InCopy() || !textfile.Exists(job.Root, job.Dir, here.vendor(), "autoload.php") || (fits && !textfile.Exists(rewritten)) {
		return nil, nil
	}
	ran, err := job.Exec(ctx, "composer dump-autoload --dev --no-scripts --no-plugins --no-interaction",
		"COMPOSER_DISABLE_NETWORK=1", "COMPOSER_HOME="+filepath.Join(job.Cache, "composer"))
	if err != nil {
		return nil, err
	} else if ran.Exit != 0 {
		return []diagnostic.Gap{{
			What: "tests on another version of the code", Why: "its classes need another autoloader, and `composer dump-autoload` failed",
			Remedy: "Put composer on the PATH.",
		}}, nil
	}
	return nil, os.WriteFile(rewritten, nil, 0o600)
}

// hasSameSource reports whether the copy's own PHP files are those of the user's tree.
func hasSameSource(job *harness.Job) bool {
	return len(reports.Files(job.Root, func(rel string) bool {
		own := path.Ext(rel) == ".php" && !strings.Contains("/"+rel, "/vendor/")
		return own && reports.Text(job.Root, rel) != reports.Text(job.Origin, rel)
	})) == 0
}
