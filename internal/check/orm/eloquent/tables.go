package eloquent

import (
	"maps"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/column/current"
	"chainguard/internal/check/orm/field"
	"chainguard/internal/lang/code"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/project/workspace"
)

// live returns a table of the snapshot, or nil.
func (r *reader) live(name string) *dbschema.Table {
	snapshot := workspace.Shared(r.Workspace, (*dbschema.Snapshot)(nil), func() *dbschema.Snapshot {
		return current.Schema(r.Workspace, nil)
	})
	if snapshot == nil {
		return nil
	}
	if snapshot.Stale {
		r.StaleSchema = true
		return nil
	}
	for _, table := range snapshot.Tables {
		if table.Name == name && !table.Partial && slices.Contains(snapshot.SearchPath, table.Schema) {
			return table
		}
	}
	return nil
}

// columns returns those of a table in the snapshot, or else by the migrations. It returns none if neither has them all.
func (r *reader) columns(table string) []string {
	if found := r.live(table); found != nil {
		return found.ColumnNames()
	}
	// An empty name is that of a column which is computed.
	if h := r.history(); h.table(table).complete && !h.table("").columns[""] {
		return slices.Collect(maps.Keys(h.table(table).columns))
	}
	return nil
}

func (r *reader) mayHave(table, column string) bool {
	columns := r.columns(table)
	return len(columns) == 0 || slices.ContainsFunc(columns, func(name string) bool { return strings.EqualFold(name, column) }) ||
		r.history().mayAdd(table, strings.ToLower(column))
}

func (c *class) extends(names string) bool {
	return slices.ContainsFunc(c.foreign, func(name string) bool {
		return strings.HasPrefix(name, `Illuminate\`) && field.Among(shortName(name), names)
	})
}

func (c *class) isModel() bool { return c != nil && c.extends("Model User Pivot MorphPivot") }

// tableOf returns "" if the model's table is unknown, or in another database.
func (r *reader) tableOf(c *class) string {
	if _, connection := c.property("connection"); connection.Exists() || c.method("getTable").Exists() ||
		c.method("getConnectionName").Exists() || c.HasError() ||
		words.ContainsAny(c.Field("attributes").Text(), "Table(", "Connection(") ||
		slices.ContainsFunc(c.lineage, func(part node) bool { return words.ContainsAny(part.Text(), "->table =", "setTable(") }) {
		return ""
	}
	if _, table := c.property("table"); table.Exists() {
		return c.constant(table).literal()
	}
	name := snake(c.name())
	if c.extends("Pivot MorphPivot") {
		return name
	}
	// The tables that exist decide between the ways to form a plural.
	for _, plural := range []string{name + "s", name + "es", strings.TrimSuffix(name, "y") + "ies", name} {
		if len(r.columns(plural)) > 0 {
			return plural
		}
	}
	return ""
}

// A reach is what joins and aliases may add to a query.
type reach struct {
	tables []string
	seen   map[node]bool

	// text has the strings of the code, which may define aliases.
	text strings.Builder

	// unknown is set if it joins something that could have any column.
	unknown bool
}

// reachOf reads the code around a call, the code that its query has passed, and whatever they hand a query to.
func (r *reader) reachOf(call node, q value) *reach {
	found := &reach{seen: map[node]bool{}}
	around := call.within("method_declaration", "function_definition", "program")
	if around.Kind() == "program" {
		statement := call
		for statement.Parent() != around.Node {
			statement = statement.at(statement.Parent())
		}
		if first := statement.Child(0); first.Kind() != "assignment_expression" && !strings.HasPrefix(first.Text(), "$") &&
			statement.Kind() == "expression_statement" {
			around = statement // as in a file of routes, it shares no query with the others
		}
	}
	for _, part := range append(slices.Clip(q.through), around) {
		r.widen(found, part)
	}
	for query := &q; query != nil; query = query.outer {
		found.tables = append(append(found.tables, query.joined...), query.table)
		if query.class != nil {
			r.widenByModel(found, query.class)
		}
	}
	if q.received {
		r.widenByCallers(found, around)
	}
	return found
}

func (r *reader) widenByModel(found *reach, model *class) {
	for method := range model.members("method_declaration") {
		if words.HasAnyPrefix(method.name(), "boot", "new") || method.name() == "query" {
			r.widen(found, method)
		}
	}
	if slices.ContainsFunc(model.lineage, func(part node) bool { return words.ContainsAny(part.Text(), "GlobalScope(new", "ScopedBy") }) {
		for _, method := range r.methodsNamed("apply") {
			if strings.Contains(method.Field("parameters").Text(), "Model") {
				r.widen(found, method)
			}
		}
	}
}

// widenByCallers adds the methods that call a scope, since they may have joined a table first.
func (r *reader) widenByCallers(found *reach, scope node) {
	name := strings.TrimPrefix(scope.name(), "scope")
	for _, source := range r.sources() {
		if len(name) < 2 || !strings.Contains(source.Text, name[1:]+"(") || !words.ContainsAny(source.Text, "oin(", "oinSub(", " as ") {
			continue
		}
		for call := range r.open(source).calls() {
			if strings.EqualFold(call.name(), name) {
				r.widen(found, call.within("method_declaration"))
			}
		}
	}
}

func (r *reader) widen(found *reach, part node) {
	if found.seen[part] || !part.Exists() {
		return
	}
	found.seen[part] = true
	for n := range part.Descendants() {
		switch n.Kind() {
		case "string_content", "nowdoc_string":
			found.text.WriteString(strings.ToLower(n.Text()) + "\n")
		case "array_element_initializer":
			key := part.at(n.Child(0))
			if n.Child(1).Exists() && strings.Contains(strings.ToLower(key.within("member_call_expression").name()), "select") {
				found.text.WriteString(" as " + key.literal() + "\n")
			}
		}
	}
	for call := range part.calls() {
		switch name := call.name(); {
		case field.Among(name, "join leftJoin rightJoin crossJoin joinWhere leftJoinWhere from"):
			table, _, _ := strings.Cut(call.argument(0).literal(), " ")
			found.tables = append(found.tables, table)
		case words.ContainsAny(name, "oinSub", "oinLateral", "fromSub", "fromRaw", "oinRelation", "withExpression"):
			found.unknown = true
			found.text.WriteString(" as " + call.argument(1).literal() + "\n")
		case name == "scopes":
			for _, scope := range code.Words(call.Field("arguments").Text()) {
				r.widenByName(found, scope)
			}
		case name == "selectSub":
			found.text.WriteString(" as " + call.argument(1).literal() + "\n")
		case !isBuilderMethod(name) && field.IsName(name):
			r.widenByName(found, name)
		}
	}
}

func (r *reader) widenByName(found *reach, name string) {
	for _, method := range slices.Concat(r.methodsNamed(name), r.methodsNamed("scope"+strings.ToUpper(name[:1])+name[1:])) {
		signature := method.name() + method.Field("parameters").Text() + method.within("class_declaration").name()
		if words.ContainsAny(signature, "scope", "Builder", "$query", "$builder", "$q,", "$q)") {
			r.widen(found, method)
		}
	}
}

// hasAlias reports whether the code may give a result or a table that name.
func (found *reach) hasAlias(name string) bool {
	text := strings.NewReplacer("`", "", `"`, "", "\\", "").Replace(found.text.String())
	name = strings.ToLower(name)
	return field.HasWord(text, "as "+name) || field.HasWord(strings.ReplaceAll(text, ") ", ")as "), "as "+name)
}
