package main

import (
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
	"chainguard/internal/lang/code/tree"
)

// models lists the fields of each model, or the columns of each table.
type models map[string][]string

// A site is a field's name in a query.
type site struct {
	path, name  string
	start, line int

	// owners are the models that it may belong to.
	owners []string
}

// at returns a site if some model has the name.
func (m models) at(name string, start int) []site {
	var owners []string
	for model, fields := range m {
		if slices.Contains(fields, name) {
			owners = append(owners, model)
		}
	}
	if owners == nil {
		return nil
	}
	return []site{{name: name, start: start, owners: owners}}
}

// absent returns a name that none of a site's owners has: one of the likeliest, if that is possible.
func (m models) absent(s site, orm string) (name string, likely bool) {
	likeliest := []string{"name", "user_id", "email"}
	if orm == "prisma" {
		likeliest[1] = "userId"
	}
	for i := range likeliest {
		name := likeliest[(int(s.lot()>>1)+i)%len(likeliest)]
		if !slices.ContainsFunc(s.owners, func(owner string) bool { return slices.Contains(m[owner], name) }) {
			return name, true
		}
	}
	return s.name + "_ref", false
}

// A finder knows a query by the name of the method alone, so it also finds those whose model the check cannot tell.
// Now and then it takes something else for a query, such as the where of a collection.
var finders = map[string]func(n tree.Node, m models) []site{
	"django": djangoSites, "sqlalchemy": alchemySites, "prisma": prismaSites, "eloquent": eloquentSites, "sql": sqlSites,
}

func isOneOf(name, list string) bool { return slices.Contains(strings.Fields(list), name) }

// method is the name of the Python function of which n is an argument.
func method(n tree.Node) string {
	callee := n.Parent().Parent().Field("function").Text()
	return callee[strings.LastIndexByte(callee, '.')+1:]
}

func djangoSites(n tree.Node, m models) (sites []site) {
	var path tree.Node
	switch {
	case n.Kind() == "keyword_argument" && isOneOf(method(n),
		"filter exclude get update create get_or_create update_or_create Q get_object_or_404"):
		path = n.Field("name")
	case n.Kind() == "string" && isOneOf(method(n), "order_by values values_list only defer select_related prefetch_related F Count Sum"):
		path = n.Find("string_content")
	}
	text := strings.TrimPrefix(path.Text(), "-")
	start := path.End() - len(text)
	for i, step := range strings.Split(text, "__") {
		found := m.at(step, start)
		if found == nil || (i > 0 && isOneOf(step, "date year month day")) {
			break
		}
		sites = append(sites, found...)
		start += len(step) + len("__")
	}
	return sites
}

func alchemySites(n tree.Node, m models) []site {
	if n.Kind() == "keyword_argument" && method(n) == "filter_by" {
		return m.at(n.Field("name").Text(), n.Start())
	}
	owner, name := n.Field("object").Text(), n.Field("attribute")
	if n.Kind() == "attribute" && slices.Contains(m[owner], name.Text()) {
		return []site{{name: name.Text(), start: name.Start(), owners: []string{owner}}}
	}
	return nil
}

func prismaSites(n tree.Node, m models) []site {
	if n.Role() != "key" {
		return nil
	}
	call := n
	for call.Exists() && call.Kind() != "call_expression" {
		call = call.Parent()
	}
	delegate := call.Field("function").Field("object").Field("property").Text()
	isOption := n.Parent().Parent().Parent().Kind() == "arguments"
	if delegate == "" || m[strings.ToUpper(delegate[:1])+delegate[1:]] == nil || isOption {
		return nil
	}
	return m.at(n.Text(), n.Start())
}

func eloquentSites(n tree.Node, m models) []site {
	text := n.Field("arguments").Child(0).Child(0).Find("string_content")
	if !text.Exists() || !isOneOf(n.Field("name").Text(), "where orWhere firstWhere whereIn whereNotIn whereNull whereNotNull whereDate "+
		"whereBetween orderBy orderByDesc groupBy select pluck value sum") {
		return nil
	}
	// What a property holds is a collection, and so is nearly every variable that is plucked from or grouped.
	receiver := n.Field("object").Kind()
	if strings.HasSuffix(receiver, "access_expression") || (receiver == "variable_name" &&
		isOneOf(n.Field("name").Text(), "pluck groupBy firstWhere")) {
		return nil
	}
	name := text.Text()[strings.LastIndexByte(text.Text(), '.')+1:]
	return m.at(name, text.End()-len(name))
}

var statement = regexp.MustCompile(`(?is)^\W*(SELECT\s.*\sFROM\s|INSERT INTO\s|UPDATE\s.*\sSET\s|DELETE FROM\s)`)

// sqlSites finds the columns in any string that starts like a statement, templates included.
func sqlSites(n tree.Node, m models) (sites []site) {
	if !strings.Contains(n.Kind(), "string") || strings.Contains(n.Parent().Kind(), "string") || !statement.MatchString(n.Text()) {
		return nil
	}
	var tables []string
	for _, word := range code.Words(n.Text()) {
		if m[word] != nil {
			tables = append(tables, word)
		}
	}
	for at, word := range code.Words(n.Text()) {
		before := strings.ToLower(n.Text()[:at])
		isOther := m[word] != nil || strings.HasSuffix(before, " as ") || strings.ContainsAny(before[max(0, at-1):], ":@${%'")
		if !isOther && slices.ContainsFunc(tables, func(table string) bool { return slices.Contains(m[table], word) }) {
			sites = append(sites, site{name: word, start: n.Start() + at, owners: tables})
		}
	}
	return sites
}
