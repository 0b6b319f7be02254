// Package eloquent checks the columns and relations that Laravel's queries name. Its models do not
// declare columns, so those come from the schema snapshot, or without one from the migrations.
package eloquent

import (
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	"chainguard/internal/project/languages"
)

// Reader is Eloquent's line in the table of ORMs.
var Reader = field.Reader{Language: &languages.PHP, MayQuery: mayQuery, Misses: misses}

func mayQuery(text string) bool {
	return !strings.Contains(text, `Doctrine\`) && words.ContainsAny(text, "::where", "->where", "orderBy", "::with(", "->with(", "pluck(",
		"::query(", "::create([", "OrCreate(", "->update([", "::select(", "DB::table(", "irstWhere(", "::latest(", "->load(", "withCount(")
}

type reader struct {
	*field.Project
	checked node
	named   map[string]*class
	classes map[node]*class
	methods map[string][]node
	frame   frame
	misses  []field.Miss
}

func misses(project *field.Project) []field.Miss {
	r := &reader{Project: project, checked: newFile(project.File.Syntax),
		named: map[string]*class{}, classes: map[node]*class{}, methods: map[string][]node{}, frame: frame{values: map[node]value{}}}
	for call := range r.checked.calls() {
		if !call.HasError() && !words.ContainsAny(call.within("method_declaration").Text(), "hasColumn(", "QueryException::class") {
			r.judgeCall(call)
		}
	}
	return r.misses
}

// The methods, by what their arguments name.
const (
	takesColumn = "where orWhere whereNot orWhereNot firstWhere whereIn orWhereIn whereNotIn orWhereNotIn whereNull orWhereNull " +
		"whereNotNull orWhereNotNull whereBetween orWhereBetween whereNotBetween whereLike orWhereLike whereNotLike whereDate " +
		"orWhereDate whereYear whereMonth whereDay whereTime whereJsonContains whereJsonLength whereIntegerInRaw whereIntegerNotInRaw " +
		"whereColumn orWhereColumn orderBy orderByDesc latest oldest value sum avg min max count increment decrement"
	takesColumns = "select addSelect groupBy pluck get first"
	takesKeys    = "where orWhere firstWhere update insert insertGetId insertOrIgnore updateOrInsert firstOrCreate firstOrNew " +
		"updateOrCreate"
	fills = "create forceCreate"

	takesRelation  = "has orHas doesntHave whereHas orWhereHas whereDoesntHave orWhereDoesntHave withWhereHas whereRelation withSum withMax"
	takesRelations = "with withCount withExists load loadMissing loadCount"
)

func (r *reader) judgeCall(call node) {
	method := call.name()
	columns, relations := namesIn(call)
	if len(columns)+len(relations) == 0 {
		return
	}
	query := r.receiver(call)
	if !query.isQuery && (query.class != nil || !isSurelyBuilder(call)) {
		return
	}
	// What is written through a model passes its mutators, and its list of fillable attributes.
	filled := field.Among(method, fills) || (method == "update" && !r.target(call).isQuery)
	for _, column := range columns {
		if !filled || !mayConvert(query.class, column.literal()) {
			r.judgeColumn(call, query, column)
		}
	}
	for _, relation := range relations {
		r.judgeRelation(query, relation)
	}
}

// isSurelyBuilder reports whether a call on an unknown object is a query's. Then table.column can be judged without a model.
func isSurelyBuilder(call node) bool {
	method := call.within("method_declaration")
	handlesQueries := strings.Contains(method.Field("parameters").Text(), "Builder $") ||
		strings.HasSuffix(method.within("class_declaration").name(), "Builder")
	// Collections have where, select and groupBy too.
	return words.HasAnyPrefix(call.name(), "orWhere", "orderBy", "whereColumn", "addSelect") ||
		(handlesQueries && isBuilderMethod(call.name()) && call.name() != "groupBy")
}

// namesIn returns the arguments of a call that name columns, and those that name relations, if it is a query's.
func namesIn(call node) (columns, relations []node) {
	method := call.name()
	keys, values := call.argument(0).items()
	if field.Among(method, takesKeys+" "+fills) {
		columns = keys
	}
	switch {
	case field.Among(method, takesColumn) && (call.argument(0).literal() != "" || strings.HasSuffix(method, "Null")):
		columns = append(columns, values...)
	case field.Among(method, takesColumns):
		columns = slices.Concat(values, call.arguments()[min(1, len(call.arguments())):])
	case field.Among(method, takesRelation):
		relations = values
	case field.Among(method, takesRelations):
		relations = slices.Concat(keys, values, call.arguments()[min(1, len(call.arguments())):])
	}
	isComputed := func(n node) bool { return n.literal() == "" }
	return slices.DeleteFunc(columns, isComputed), slices.DeleteFunc(relations, isComputed)
}

// mayConvert reports whether a model may keep an attribute from reaching its table.
func mayConvert(model *class, name string) bool {
	if model == nil {
		return true
	}
	_, fillable := model.property("fillable")
	_, guarded := model.property("guarded")
	studly := strings.ReplaceAll(name, "_", "")
	unlisted := (fillable.Exists() && !field.HasWord(fillable.Text(), name)) || (!fillable.Exists() && guarded.Text() != "[]")
	_, casts := model.property("casts")
	return unlisted || model.method("set"+studly+"Attribute").Exists() || model.method(studly).Exists() ||
		model.method("setAttribute").Exists() || field.HasWord(casts.Text()+model.method("casts").Text(), name) || model.hasForeignTraits()
}

// hasForeignTraits reports whether a package may give the model relations or attributes.
func (c *class) hasForeignTraits() bool {
	return slices.ContainsFunc(c.foreign, func(name string) bool { return !strings.HasPrefix(name, `Illuminate\`) })
}

func (r *reader) judgeColumn(call node, query value, at node) {
	name, _, _ := strings.Cut(at.literal(), "->")
	name, _, _ = strings.Cut(name, " as ")
	table, column, qualified := strings.Cut(name, ".")
	if !qualified {
		table, column = query.table, name
	}
	if !field.IsName(column) || !field.IsName(table) || column[0] <= '9' || (query.isQuery && query.table == "") ||
		r.mayHave(table, column) {
		return
	}
	reach := r.reachOf(call, query)
	if qualified && reach.hasAlias(table) {
		return
	}
	if !qualified && (reach.unknown || reach.hasAlias(column) || isImplied(query, column) ||
		slices.ContainsFunc(reach.tables, func(joined string) bool { return r.mayHave(joined, column) })) {
		return
	}
	// The migrations of packages, which are not read, often add to the table of users.
	unread := r.live(table) == nil && table == "users"
	alias := column
	if qualified {
		alias = table
	}
	isAliasElsewhere := slices.ContainsFunc(r.sources(), func(source field.Source) bool {
		return field.HasWord(source.Text, "as "+alias) || strings.Contains(source.Text, "elect(['"+alias+"' =>")
	})
	r.misses = append(r.misses, field.Miss{At: at.Node, Name: column, Owner: table, Kind: "column", Known: r.columns(table),
		Doubtful: query.guessed || unread || (isAliasElsewhere && (query.received || !query.isQuery || len(query.through) > 0))})
}

// isImplied reports whether the framework may give a result that name, as withCount('posts') gives posts_count.
func isImplied(query value, column string) bool {
	if words.HasAnyPrefix(column, "pivot_", "laravel_") || field.Among(column, "rowid aggregate") {
		return true
	}
	for _, aggregate := range []string{"_count", "_exists", "_sum_", "_avg_", "_min_", "_max_"} {
		if relation, _, found := strings.Cut(column, aggregate); found && query.class != nil {
			return query.class.hasForeignTraits() || query.class.method(relation).Exists() ||
				query.class.method(strings.ReplaceAll(relation, "_", "")).Exists()
		}
	}
	return false
}

// relationPath leaves out the columns of "author:id,name" and the alias of "posts as drafts".
func relationPath(text string) string {
	text, _, _ = strings.Cut(text, ":")
	text, _, _ = strings.Cut(text, " ")
	return text
}

// providedRelations come with the framework's traits.
const providedRelations = "notifications readNotifications unreadNotifications"

func (r *reader) judgeRelation(query value, at node) {
	guessed := query.guessed
	for name := range strings.SplitSeq(relationPath(at.literal()), ".") {
		model := query.class
		if !query.isQuery || model == nil || !field.IsName(name) {
			return
		}
		if model.method(name).Exists() {
			query = r.relation(query, name)
			continue
		}
		if model.hasForeignTraits() || model.HasError() || model.method("__call").Exists() || field.Among(name, providedRelations) ||
			r.isExtended(model) || r.isAddedAtRunTime(name) {
			return
		}
		miss := field.Miss{At: at.Node, Name: name, Owner: model.name(), Kind: "relation", Doubtful: guessed}
		for method := range model.members("method_declaration") {
			if words.ContainsAny(method.Text(), "->hasMany", "->hasOne", "->belongsTo", "->morph") {
				miss.Known = append(miss.Known, method.name())
			}
		}
		r.misses = append(r.misses, miss)
		return
	}
}

func (r *reader) isAddedAtRunTime(relation string) bool {
	return slices.ContainsFunc(r.Search(".php", "resolveRelationUsing", "::macro("), func(source field.Source) bool {
		return field.HasWord(source.Text, relation)
	})
}
