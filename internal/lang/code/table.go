package code

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// The columns of a table. See FromTable.
const (
	columnOwner = iota
	columnKey
	columnKind
	columnFlags
	columnName
	columnType
	columnBases
	columnValue
	columnLine
	columnEndLine
	columnBody
	columnCount
)

// rootBody is the owner of the top-level rows.
const rootBody = "/"

// FromTable opens an outline without reading it: rows are found by binary search
// when they are asked for, so a table's size costs nothing.
//
// A table is text, sorted by SortTable, with a row for each definition and these
// columns between tabs, of which the first three are needed:
//
//	owner  "/" at the top level, "/os/" in os, "/os/stat_result/" in that class
//	key    the name; in lower case, as in owner, if the language folds case
//	kind   a Kind
//	flags  Flags, in decimal
//	name   the name, where it differs from the key
//	type, bases, value   expressions, as Expr.String writes them
//	line, end line
//	body   the owner of its members, where that is not owner + key + "/"
func FromTable(path, table string, foldCase bool) *File {
	file := &File{Path: path, foldCase: foldCase, table: table}
	file.Root = &Def{Kind: Module, File: file, body: rootBody}
	// An outline describes the root itself in a row that has no owner.
	for row := range rowsWith(table, "\t") {
		file.Root = decodeRow(row, file)
		file.Broken = strings.HasPrefix(row, "\tbroken\t")
	}
	return file
}

// SortTable puts rows in the order that FromTable needs. Rows of one name keep theirs.
func SortTable(text string) string {
	return joinSorted(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }))
}

func joinSorted(rows []string) string {
	sortKey := func(row string) string {
		owner := strings.IndexByte(row, '\t') + 1
		return row[:owner+strings.IndexByte(row[owner:], '\t')+1]
	}
	slices.SortStableFunc(rows, func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	return strings.Join(rows, "\n") + "\n"
}

// Table writes the outline of a parsed file.
func (f *File) Table() string {
	var rows []string
	var write func(owner, key string, def *Def, body string)
	write = func(owner, key string, def *Def, body string) {
		rows = append(rows, encodeRow(owner, key, def, body))
		for _, member := range def.members {
			if member.Kind == TypeParam || (def.Kind.IsContainer() && !member.isLocal()) {
				write(body, escape(f.key(member.Name)), member, strconv.Itoa(len(rows)))
			}
		}
	}
	state := "whole"
	if f.Broken {
		state = "broken"
	}
	write("", state, f.Root, rootBody)
	return joinSorted(rows)
}

func encodeRow(owner, key string, def *Def, body string) string {
	row := [columnCount]string{
		columnOwner: owner, columnKey: key, columnKind: string(def.Kind), columnBody: body,
		columnFlags: strconv.Itoa(int(def.Flags)),
		columnLine:  strconv.Itoa(def.Line), columnEndLine: strconv.Itoa(def.EndLine),
	}
	if name := escape(def.Name); name != key {
		row[columnName] = name
	}
	if def.Origin == nil {
		row[columnType], row[columnValue] = def.Type.String(), def.Value.String()
	}
	for _, base := range def.Bases {
		row[columnBases] += base.String() + " "
	}
	return strings.Join(row[:], "\t")
}

func decodeRow(text string, file *File) *Def {
	var row [columnCount]string
	for i := range row {
		row[i], text, _ = strings.Cut(text, "\t")
	}
	number := func(column int) int {
		n, _ := strconv.Atoi(cmp.Or(row[column], "0"))
		return n
	}
	expr := func(column int) *Expr { return cmp.Or(parseExprs(row[column])...) }
	name := row[columnName]
	if row[columnOwner] != "" {
		name = cmp.Or(name, row[columnKey])
	}
	return &Def{
		Name: unescape(name), Kind: Kind(row[columnKind]), Flags: Flags(number(columnFlags)), File: file,
		Line: number(columnLine), EndLine: number(columnEndLine),
		Type: expr(columnType), Value: expr(columnValue), Bases: parseExprs(row[columnBases]),
		body: cmp.Or(row[columnBody], row[columnOwner]+row[columnKey]+"/"),
	}
}

func (d *Def) decodeMembers(key string) []*Def {
	var members []*Def
	for row := range rowsWith(d.File.table, d.body+"\t"+escape(key)+"\t") {
		member := decodeRow(row, d.File)
		member.Parent = d
		members = append(members, member)
	}
	return members
}

// keysOf yields the distinct keys of an owner's rows.
func keysOf(table, owner string) iter.Seq[string] {
	return func(yield func(string) bool) {
		previous := "\t"
		for row := range rowsWith(table, owner+"\t") {
			key, _, _ := strings.Cut(row[len(owner)+1:], "\t")
			if key != previous && !yield(unescape(key)) {
				return
			}
			previous = key
		}
	}
}

func rowsWith(table, prefix string) iter.Seq[string] {
	return func(yield func(string) bool) {
		first := sort.Search(len(table), func(i int) bool {
			return table[strings.LastIndexByte(table[:i], '\n')+1:] >= prefix
		})
		for row := range strings.Lines(table[first:]) {
			if !strings.HasPrefix(row, prefix) || !yield(strings.TrimRight(row, "\r\n")) {
				return
			}
		}
	}
}
