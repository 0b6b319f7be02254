package column

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/words"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
)

// A definition is a file that may change the schema: SQL, a migration or an ORM's models.
type definition struct {
	path, text string

	// changed is set if the database may not have seen it yet.
	changed bool

	// before is its text in the snapshot's commit.
	before string
}

// definitions reads them in the order of their names. That happens only once a name is missing.
func definitions(w *workspace.Workspace, snapshot *dbschema.Snapshot) ([]definition, error) {
	type result struct {
		files []definition
		err   error
	}
	r := workspace.Shared(w, (*definition)(nil), func() (r result) {
		var paths []string
		paths, r.err = worktree.Files(w.Context, w.Root)
		for _, path := range slices.Sorted(slices.Values(paths)) {
			byName := dbschema.IsSQL(path) || dbschema.IsMigration(path)
			if !byName && !dbschema.MayDefineTables(path) {
				continue
			}
			text, _ := textfile.Read(filepath.Join(w.Root, filepath.FromSlash(path)), workspace.MaxFileSize)
			if byName || dbschema.DefinesTables(path, string(text)) {
				r.files = append(r.files, definition{path: path, text: string(text)})
			}
		}
		markChanged(w, snapshot, r.files)
		return r
	})
	return r.files, r.err
}

// markChanged compares the files with the snapshot's time and commit. A migration that was not
// committed then counts as changed, because an agent often looks at the schema before it runs one.
func markChanged(w *workspace.Workspace, snapshot *dbschema.Snapshot, files []definition) {
	tree := worktree.Tree{Root: w.Root}
	var paths []string
	for i, file := range files {
		files[i].changed = !tree.ChangeTime(file.path).Before(snapshot.Taken)
		if files[i].changed || dbschema.IsMigration(file.path) {
			paths = append(paths, file.path)
		}
	}
	if snapshot.Commit == "" || len(paths) == 0 {
		return
	}
	committed, err := tree.ContentIn(w.Context, snapshot.Commit, paths...)
	for i, file := range files {
		if err == nil && (file.changed || dbschema.IsMigration(file.path)) {
			files[i].before = string(textfile.Decode(committed[file.path]))
			files[i].changed = !slices.Equal(strings.Fields(files[i].before), strings.Fields(file.text))
		}
	}
}

// A block is a top-level definition in a file of models.
type block struct {
	heading string

	// label has the lines that may name its table, and added the lines that are new.
	label, added string
}

func blocksOf(file definition) (blocks []block) {
	old := map[[2]string]bool{}
	eachLine(file.before, func(heading, line string) { old[[2]string{heading, line}] = true })
	eachLine(file.text, func(heading, line string) {
		if len(blocks) == 0 || blocks[len(blocks)-1].heading != heading {
			blocks = append(blocks, block{heading: heading, label: path.Dir(file.path) + " " + heading}) // Django prefixes the folder
		}
		b := &blocks[len(blocks)-1]
		if words.ContainsAny(strings.ToLower(line), "table", "@@map", "class ", "entity") {
			b.label += " " + line
		}
		if file.changed && !old[[2]string{heading, line}] {
			b.added += " " + line
		}
	})
	return blocks
}

// eachLine visits the lines of a text, each with the first line of the definition that it belongs to.
func eachLine(text string, visit func(heading, line string)) {
	heading := ""
	decorated := false
	for line := range strings.Lines(text) {
		if starts := line[0] == '@' || unicode.IsLetter(rune(line[0])); starts {
			if !decorated {
				heading = strings.TrimSpace(line)
			}
			decorated = line[0] == '@'
		}
		visit(heading, strings.TrimSpace(line))
	}
}

// modelsMayAdd reports whether a new line of a model of the tables, or of a class that it inherits from, names a column.
// Without tables, name is a table's.
func modelsMayAdd(files []definition, tables []string, name string) bool {
	var blocks []block
	for _, file := range files {
		if !dbschema.IsSQL(file.path) && !dbschema.IsMigration(file.path) {
			blocks = append(blocks, blocksOf(file)...)
		}
	}
	return slices.ContainsFunc(blocks, func(b block) bool {
		if len(tables) == 0 {
			isNew := strings.Contains(b.added, b.heading)
			return (isNew && dbschema.MentionsIn(b.label).HasTable(name)) || dbschema.MentionsIn(b.added).Has(name)
		}
		return namesColumn(dbschema.MentionsIn(b.added), name) && isPartOf(b, blocks, tables, maxInheritance)
	})
}

const maxInheritance = 3

func isPartOf(b block, all []block, tables []string, depth int) bool {
	if slices.ContainsFunc(tables, dbschema.MentionsIn(b.label).HasTable) {
		return true
	}
	_, class, _ := strings.Cut(b.heading, "class ")
	class = class[:wordLength(class)]
	return depth > 0 && slices.ContainsFunc(all, func(heir block) bool {
		return heir.heading != b.heading && dbschema.MentionsIn(heir.heading).Has(class) && isPartOf(heir, all, tables, depth-1)
	})
}

// migrationMayAdd judges a migration in code by its words, since every framework has its own calls. Without tables, name is a table's.
func migrationMayAdd(file definition, tables []string, name string) bool {
	mentions := dbschema.MentionsIn(file.text + " " + file.path)
	if len(tables) == 0 {
		return mentions.HasTable(name)
	}
	// Django's operations have a keyword that is also the likeliest column.
	spoken := dbschema.MentionsIn(strings.ReplaceAll(file.text, " name=", " "))
	return slices.ContainsFunc(tables, mentions.HasTable) && namesColumn(spoken, name)
}

func namesColumn(mentions dbschema.Mentions, name string) bool {
	name = strings.ToLower(name)
	implied := ""
	switch name {
	case "created_at", "updated_at", "createdat", "updatedat":
		implied = "timestamps"
	case "deleted_at":
		implied = "softDeletes"
	}
	return mentions.Has(name) || mentions.Has(implied) || mentions.Has(strings.TrimSuffix(strings.TrimSuffix(name, "_id"), "_type"))
}
