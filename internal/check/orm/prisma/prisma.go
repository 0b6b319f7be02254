// Package prisma checks the field names in the arguments of Prisma's client against schema.prisma.
package prisma

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	"chainguard/internal/lang/code/tree"
	"chainguard/internal/project/languages"
)

// Reader is Prisma's line in the table of ORMs.
var Reader = field.Reader{Language: &languages.JavaScript, MayQuery: mayQuery, Misses: misses}

func mayQuery(text string) bool {
	return words.ContainsAny(text, "prisma", "Prisma", ".findMany(", ".findUnique", ".findFirst") ||
		(words.ContainsAny(text, "db.", "tx.") && words.ContainsAny(text, "where:", "data:"))
}

const (
	// ownOperations are named so by hardly any other library, unlike commonOperations.
	ownOperations = "findMany findUnique findUniqueOrThrow findFirst findFirstOrThrow createMany createManyAndReturn " +
		"updateMany updateManyAndReturn deleteMany"
	commonOperations = "create update upsert delete count aggregate groupBy"
)

type reader struct {
	*field.Project
	misses []field.Miss

	// visited keeps a constant that refers to itself from being read for ever.
	visited map[visit]bool
}

type visit struct {
	at    tree.Node
	model *model
}

func misses(project *field.Project) []field.Miss {
	r := &reader{Project: project, visited: map[visit]bool{}}
	for n := range project.File.Syntax.Descendants() {
		switch {
		case n.HasError():
		case n.Kind() == "call_expression":
			r.judgeCall(n)
		case n.Kind() == "variable_declarator":
			r.judgeTyped(n.Field("type").Child(0), n.Field("value"))
		case n.Kind() == "satisfies_expression":
			r.judgeTyped(n.Child(1), n.Child(0))
		}
	}
	return r.misses
}

// judgeCall reads client.model.operation({...}).
func (r *reader) judgeCall(call tree.Node) {
	operation := call.Field("function").Field("property").Text()
	delegate := call.Field("function").Field("object")
	client := strings.ToLower(delegate.Field("object").Text())
	last := client[strings.LastIndexByte(client, '.')+1:]
	isClient := strings.Contains(client, "prisma") || field.Among(strings.Trim(last, "_$#"), "db tx trx txn transaction database") ||
		(client == "client" && strings.Contains(r.File.Syntax.Text(), "prisma"))
	// Drizzle has db.query.users.findMany.
	if (field.Among(operation, ownOperations) && client != "" && last != "query") ||
		(isClient && field.Among(operation, commonOperations)) {
		r.arguments(models(r.Project)[delegate.Field("property").Text()], call.Field("arguments").Child(0))
	}
}

// judgeTyped reads a value of a generated type, such as Prisma.UserWhereInput.
func (r *reader) judgeTyped(typ, value tree.Node) {
	name, generated := strings.CutPrefix(typ.Text(), "Prisma.")
	if !generated {
		return
	}
	match := regexp.MustCompile(`^(\w+?)(Where(?:Unique)?Input|Select|Include|OrderByWithRelationInput|` +
		`(?:Unchecked)?(?:Create|Update)(?:Many)?Input|(?:Find\w+|Default)Args)(?:\[\])?$`).FindStringSubmatch(name)
	if match == nil {
		return
	}
	switch m, part := models(r.Project)[clientName(match[1])], match[2]; {
	case strings.HasPrefix(part, "Where"):
		r.where(m, value)
	case part == "Select" || part == "Include":
		r.selection(m, value)
	case strings.HasPrefix(part, "OrderBy"):
		r.ordering(m, value)
	case strings.HasSuffix(part, "Args"):
		r.arguments(m, value)
	default:
		r.data(m, value)
	}
}

// each calls read for the properties of an object. It does nothing if the model is nil.
func (r *reader) each(m *model, object tree.Node, read func(entry)) {
	if m == nil || r.visited[visit{object, m}] {
		return
	}
	r.visited[visit{object, m}] = true
	defer delete(r.visited, visit{object, m})
	for _, e := range entries(object, 0) {
		read(e)
	}
}

// follow reports a name that the model lacks, and returns the model that a relation leads to.
func (r *reader) follow(m *model, e entry) *model {
	if !m.has(e.name) && field.IsName(e.name) && e.name[0] != '_' && !r.isExtension(e.name) {
		r.misses = append(r.misses, field.Miss{At: e.at, Name: e.name, Owner: m.name, Kind: "field",
			Known: slices.Collect(maps.Keys(m.fields))})
	}
	if related := models(r.Project)[clientName(m.fields[e.name])]; related != nil && related.name == m.fields[e.name] {
		return related
	}
	return nil
}

// isExtension reports whether a client extension may compute a field of that name.
func (r *reader) isExtension(name string) bool {
	computed := regexp.MustCompile(`\b` + name + `\s*:\s*\{\s*(needs|compute)\b`)
	return slices.ContainsFunc(slices.Concat(r.Search("ts", "compute"), r.Search("js", "compute")), func(source field.Source) bool {
		return strings.Contains(source.Text, name) && computed.MatchString(source.Text)
	})
}

func (r *reader) arguments(m *model, object tree.Node) {
	r.each(m, object, func(e entry) {
		switch e.name {
		case "where", "cursor", "having":
			r.where(m, e.value)
		case "select", "include", "omit", "_count", "_sum", "_avg", "_min", "_max":
			r.selection(m, e.value)
		case "orderBy":
			r.ordering(m, e.value)
		case "data", "create", "update":
			r.data(m, e.value)
		case "by", "distinct":
			for _, name := range literals(e.value, 0) {
				if name.Kind() == "string" {
					r.follow(m, entry{name: name.Child(0).Text(), at: name})
				}
			}
		}
	})
}

func (r *reader) where(m *model, object tree.Node) {
	r.each(m, object, func(e entry) {
		switch {
		case field.Among(e.name, "AND OR NOT"), !m.has(e.name) && field.Among(e.name, "some every none is isNot"):
			r.where(m, e.value)
		case m.fields[e.name] == "" && m.has(e.name): // a compound key holds its fields
			r.where(m, e.value)
		default:
			r.where(r.follow(m, e), e.value)
		}
	})
}

func (r *reader) selection(m *model, object tree.Node) {
	r.each(m, object, func(e entry) {
		if e.name == "_count" {
			r.arguments(m, e.value)
		} else {
			r.arguments(r.follow(m, e), e.value)
		}
	})
}

func (r *reader) ordering(m *model, object tree.Node) {
	r.each(m, object, func(e entry) {
		if field.Among(e.name, "_count _sum _avg _min _max") {
			r.ordering(m, e.value)
		} else {
			r.ordering(r.follow(m, e), e.value)
		}
	})
}

func (r *reader) data(m *model, object tree.Node) {
	r.each(m, object, func(e entry) {
		related := r.follow(m, e)
		r.each(related, e.value, func(write entry) { r.nestedWrite(related, write) })
	})
}

func (r *reader) nestedWrite(m *model, write entry) {
	switch write.name {
	case "connect", "disconnect", "set", "delete":
		r.where(m, write.value)
	case "create":
		r.data(m, write.value)
	case "createMany", "connectOrCreate", "upsert", "updateMany":
		r.arguments(m, write.value)
	case "update": // either the data, or the data and a filter
		if !slices.ContainsFunc(entries(write.value, 0), func(e entry) bool { return e.name == "data" || e.name == "where" }) {
			r.data(m, write.value)
		} else if !m.has("data") {
			r.arguments(m, write.value)
		}
	}
}
