package replica

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project"
	"chainguard/internal/project/languages"
)

// LinkInstalled lets a copy use all the installed packages and virtual environments of the user's tree.
func (c *Copy) LinkInstalled(ctx context.Context) error {
	if err := LinkNodeModules(ctx, c.Root, c.origin); err != nil {
		return err
	}
	return EachFolder(ctx, c.Root, func(dir string) error {
		entries, _ := os.ReadDir(filepath.Join(c.origin, dir))
		for _, entry := range entries {
			installed := filepath.Join(c.origin, dir, entry.Name())
			if entry.IsDir() && (languages.IsDependencyDir(entry.Name()) || textfile.Exists(installed, "pyvenv.cfg")) {
				if err := os.Symlink(installed, filepath.Join(c.Root, dir, entry.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
					return err
				}
			}
		}
		return nil
	})
}

// LinkNodeModules gives a copy a node_modules wherever the user's tree has one. Each is a real folder, so that caches
// stay in the copy. Installed packages are links to the user's, and workspace packages are links into the copy.
func LinkNodeModules(ctx context.Context, root, origin string) error {
	l := linker{root: project.Resolve(root), origin: project.Resolve(origin)}
	return EachFolder(ctx, l.root, func(dir string) error { return l.link(filepath.Join(dir, "node_modules")) })
}

// EachFolder visits the project's own folders, by their relative paths.
func EachFolder(ctx context.Context, root string, visit func(dir string) error) error {
	return filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return ctx.Err()
		case entry.Name() == "node_modules" || entry.Name() == ".git":
			return filepath.SkipDir
		}
		inside, _ := project.Within(root, dir)
		return visit(inside)
	})
}

type linker struct{ root, origin string }

// link fills a folder of the copy from the same folder in the user's tree, if there is one.
func (l linker) link(folder string) error {
	entries, _ := os.ReadDir(filepath.Join(l.origin, folder))
	if len(entries) == 0 {
		return nil
	}
	// The copy may have kept a node_modules that is itself a link.
	if _, err := os.Readlink(filepath.Join(l.root, folder)); err == nil {
		if err := os.Remove(filepath.Join(l.root, folder)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(l.root, folder), 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		var err error
		switch name := entry.Name(); {
		case name == ".bin" || strings.HasPrefix(name, "@"):
			err = l.link(filepath.Join(folder, name))
		case name[0] != '.' || slices.Contains([]string{".pnpm", ".bun", ".store", ".prisma", ".yarn-state.yml"}, name):
			err = os.Symlink(l.target(filepath.Join(folder, name)), filepath.Join(l.root, folder, name))
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (l linker) target(entry string) string {
	target := filepath.Join(l.origin, entry)
	if _, err := os.Readlink(target); err != nil {
		return target
	}
	target = project.Resolve(target)
	inside, isInside := project.Within(l.origin, target)
	// A store that is neither in a node_modules nor in the copy, such as .yarn/cache, is installed too.
	top, _, _ := strings.Cut(inside, "/")
	if isInside && !slices.Contains(strings.Split(inside, "/"), "node_modules") && (top[0] != '.' || textfile.Exists(l.root, top)) {
		return filepath.Join(l.root, inside)
	}
	return target
}
