package schemagate

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"chainguard/internal/base/words"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/task/session"
)

// An Edit is what a tool call says about its change.
type Edit struct {
	// Text is all the text of the edit or command, and Replaced the pieces of the file that it replaces.
	Text     string
	Replaced []string
}

// A change is an edit of one file that defines or queries tables.
type change struct {
	Edit
	path, present string
}

// concerned returns the tables that a change concerns, starting with that of the model being edited.
// The snapshot is nil if it cannot be read.
func (c change) concerned(s *session.Session) (*dbschema.Snapshot, []*dbschema.Table) {
	// Django prefixes a table with its application's folder.
	folder := " " + path.Dir(c.path)
	declared, headings, blocks := c.surroundings()
	var nearestFirst []dbschema.Mentions
	for _, text := range []string{declared, headings + folder, c.Text + folder + " " + strings.ReplaceAll(c.path, "_", " "), blocks + folder} {
		nearestFirst = append(nearestFirst, dbschema.MentionsIn(text))
	}
	inFile := dbschema.MentionsIn(c.present + " " + c.path)
	distance := func(table string) int {
		return slices.IndexFunc(nearestFirst, func(m dbschema.Mentions) bool { return m.HasTable(table) })
	}
	snapshot, err := dbschema.Load(s.Project.Tree.StateDir, func(name string) bool { return distance(name) >= 0 || inFile.HasTable(name) })
	if err != nil {
		s.Warn(err.Error())
		return nil, nil
	}
	tables := slices.DeleteFunc(slices.Clone(snapshot.Tables), func(t *dbschema.Table) bool { return distance(t.Name) < 0 })
	if len(tables) == 0 {
		tables = slices.DeleteFunc(slices.Clone(snapshot.Tables), func(t *dbschema.Table) bool { return !inFile.HasTable(t.Name) })
	}
	slices.SortStableFunc(tables, func(a, b *dbschema.Table) int { return distance(a.Name) - distance(b.Name) })
	return snapshot, tables
}

// surroundings returns the top-level definitions around the replaced text:
// their lines that name a table, their first lines, and all of them.
func (c change) surroundings() (declared, headings, blocks string) {
	present := strings.ReplaceAll(c.present, "\r\n", "\n")
	lines := strings.Split(present, "\n")
	startsBlock := func(line string) bool { return line != "" && unicode.IsLetter(rune(line[0])) }
	for _, replaced := range c.Replaced {
		before, _, found := strings.Cut(present, strings.TrimSpace(strings.ReplaceAll(replaced, "\r\n", "\n")))
		if !found {
			continue
		}
		start := strings.Count(before, "\n")
		end := start + 1
		for start > 0 && !startsBlock(lines[start]) {
			start--
		}
		for end < len(lines) && !startsBlock(lines[end]) {
			end++
		}
		headings += lines[start] + "\n"
		for _, line := range lines[start:end] {
			blocks += line + "\n"
			if words.ContainsAny(strings.ToLower(line), "tablename", "table_name", "db_table", "$table =", "@@map", "table(") {
				declared += line + "\n"
			}
		}
	}
	return declared, headings, blocks
}
