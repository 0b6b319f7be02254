package eloquent

import (
	"maps"
	"path"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project/workspace"
)

// A blueprint is a table as the migrations leave it.
type blueprint struct {
	columns map[string]bool

	// complete is set if a migration creates it, and all the later changes could be read.
	complete bool
}

// A history is the outcome of all migrations, none of which is run.
type history struct {
	// tables has, under "", the columns that are added to tables whose names are computed.
	tables map[string]*blueprint

	// statements is the text of the calls that run SQL.
	statements []string
}

func (r *reader) history() *history {
	return workspace.Shared(r.Workspace, (*history)(nil), func() *history {
		h := &history{tables: map[string]*blueprint{}}
		paths := slices.DeleteFunc(slices.Clone(r.Paths()), func(file string) bool {
			return !strings.HasSuffix(file, ".php") || !dbschema.IsMigration(file)
		})
		slices.SortFunc(paths, func(a, b string) int { return strings.Compare(path.Base(a), path.Base(b)) })
		for _, file := range paths {
			for call := range r.open(r.Read(file)).calls() {
				if call.within("method_declaration").name() != "down" {
					h.apply(call)
				}
			}
		}
		return h
	})
}

func (h *history) table(name string) *blueprint {
	if h.tables[name] == nil {
		h.tables[name] = &blueprint{columns: map[string]bool{}}
	}
	return h.tables[name]
}

func (h *history) apply(call node) {
	name := call.argument(0).literal()
	switch method := call.name(); {
	case field.Among(method, "statement unprepared exec"):
		h.statements = append(h.statements, strings.ToLower(call.Text()))
	case !words.ContainsAny(call.Field("scope").Text()+call.Field("object").Text(), "Schema", "schema"):
	case method == "table" || (method == "create" && name != ""):
		table := h.table(name)
		table.complete = (table.complete || method == "create") && name != ""
		table.read(call.argument(1))
	case method == "rename":
		renamed := h.table(call.argument(1).literal())
		maps.Copy(renamed.columns, h.table(name).columns)
		renamed.complete = h.table(name).complete
	}
}

// impliedColumns are those of the Blueprint methods that need no name.
func impliedColumns(method string) string {
	switch method {
	case "id":
		return "id"
	case "timestamps", "timestampsTz", "nullableTimestamps", "nullableTimestampsTz", "datetimes":
		return "created_at updated_at"
	case "softDeletes", "softDeletesTz", "softDeletesDatetime":
		return "deleted_at"
	case "rememberToken":
		return "remember_token"
	case "uuid", "ulid":
		return method
	case "ipAddress", "macAddress":
		return snake(method)
	}
	return ""
}

const (
	addsNoColumn = "index unique primary foreign fullText spatialIndex rawIndex renameIndex engine charset collation comment " +
		"temporary after"

	// A method that has one of these in its name adds one column, which it is given.
	columnTypes = "string char text integer increments float double decimal boolean enum set json date time year binary uuid ulid " +
		"address foreignid geo point polygon vector computed softdeletes"
)

// read applies the calls that a closure makes on its Blueprint.
func (b *blueprint) read(closure node) {
	if bindings := bindingsIn(closure.within("method_declaration"), closure.Text()); len(bindings) == 1 {
		closure = closure.at(bindings[0].Field("right"))
	}
	variable := closure.Field("parameters").Child(0).Field("name").Text()
	b.complete = b.complete && closure.isClosure() && !closure.HasError()
	for use := range closure.Field("body").Descendants() {
		if use.Kind() != "variable_name" || use.Text() != variable {
			continue
		}
		if call := closure.at(use.Parent()); call.isCall() {
			b.change(call, call.within("if_statement", "match_expression", "switch_statement").Exists())
		} else if call.Kind() == "argument" {
			b.complete = false
		}
	}
}

func (b *blueprint) change(call node, conditional bool) {
	method := call.name()
	name := strings.ToLower(call.argument(0).literal())
	var added []string
	switch {
	case method == "dropColumn" || method == "renameColumn":
		_, dropped := call.argument(0).items()
		for _, column := range dropped {
			if !conditional {
				delete(b.columns, strings.ToLower(column.literal()))
			}
		}
		if method == "renameColumn" {
			added = []string{call.argument(1).literal()}
		}
	case words.HasAnyPrefix(method, "drop", "remove", "get"), field.Among(method, addsNoColumn):
	case !call.argument(0).Exists() && impliedColumns(method) != "", strings.Contains(strings.ToLower(method), "timestamps"):
		added = strings.Fields(impliedColumns(method))
	case name != "" && strings.HasSuffix(strings.ToLower(method), "morphs"):
		added = []string{name + "_id", name + "_type"}
	case method == "addColumn":
		added = []string{call.argument(1).literal()}
	case method == "foreignIdFor" && !call.argument(1).Exists():
		model := snake(shortName(call.argument(0).Child(0).Text()))
		added = []string{model + "_id", model + "_uuid"}
	default:
		added = []string{name}
		b.complete = b.complete && (method == "id" || words.ContainsAny(strings.ToLower(method), strings.Fields(columnTypes)...))
	}
	for _, column := range added {
		b.columns[strings.ToLower(column)] = true
		b.complete = b.complete && column != ""
	}
}

// mayAdd reports whether the migrations may give a table a column, whose name is in lower case.
func (h *history) mayAdd(table, column string) bool {
	return h.table(table).columns[column] || h.table("").columns[column] || slices.ContainsFunc(h.statements, func(statement string) bool {
		return words.ContainsAny(statement, "alter ", "create ") && field.HasWord(statement, column) &&
			(strings.Contains(statement, table) || strings.Contains(statement, "$"))
	})
}

func snake(name string) string {
	var text strings.Builder
	for i, c := range name {
		if i > 0 && c >= 'A' && c <= 'Z' {
			text.WriteByte('_')
		}
		text.WriteRune(c)
	}
	return strings.ToLower(text.String())
}
