// Package django checks the field names in querysets against the project's models.
package django

import (
	"strings"
	"sync"

	"chainguard/internal/base/words"
	"chainguard/internal/check/orm/field"
	py "chainguard/internal/check/orm/pysource"
	"chainguard/internal/project/languages"
)

// Reader is Django's line in the table of ORMs.
var Reader = field.Reader{Language: &languages.Python, MayQuery: mayQuery, Misses: misses}

func mayQuery(text string) bool {
	return strings.Contains(text, ".objects") || (words.ContainsAny(text, "django", "models", "_set.") &&
		words.ContainsAny(text, ".filter(", ".exclude(", ".order_by(", ".values_list(", "_related(", "_or_404(", "_set.", "queryset"))
}

type reader struct {
	*py.Project
	contrib  func() py.Node
	models   map[*py.Class]*model
	reversed map[reverseKey][]reverse
	frame    frame
	misses   []field.Miss
}

func misses(project *field.Project) []field.Miss {
	r := &reader{Project: py.Open(project), models: map[*py.Class]*model{}, reversed: map[reverseKey][]reverse{}}
	r.frame.values = map[py.Node]value{}
	r.contrib = sync.OnceValue(func() py.Node { return r.Module(field.Source{Path: "<django>.py", Text: contrib}) })
	for call := range r.Checked.Below("call") {
		if !call.HasError() && call.First().Exists() {
			r.judgeCall(call)
		}
	}
	return r.misses
}

// A usage says what the arguments of a method name.
type usage int

const (
	lookups   usage = 1 << iota // its keywords are paths
	settings                    // its keywords are fields or properties of the model itself
	paths                       // its strings are paths
	accessors                   // its strings are paths of attributes
	terms                       // its arguments may hold F, Q and aggregates
)

func usageOf(method string) usage {
	switch method {
	case "filter", "exclude", "get", "aget", "get_or_create", "aget_or_create", "update_or_create", "aupdate_or_create", "update",
		"aupdate":
		return lookups | terms
	case "create", "acreate":
		return settings
	case "order_by", "values", "values_list", "only", "defer", "distinct", "select_related", "latest", "earliest":
		return paths | terms
	case "prefetch_related":
		return accessors
	case "annotate", "alias", "aggregate", "aaggregate":
		return terms
	}
	return 0
}

func (r *reader) judgeCall(call py.Node) {
	if name := call.Name(); strings.HasSuffix(name, "_or_404") && call.Get("function").Locate().From("django") != "" {
		query{r, r.eval(call.First()).as(rows), call}.judge(lookups | terms)
	} else if use := usageOf(name); use != 0 {
		if receiver := r.eval(call.Receiver()); receiver.kind == rows {
			query{r, receiver, call}.judge(use)
		}
	}
}

// A query is one call on rows.
type query struct {
	*reader
	rows value
	call py.Node
}

func (q query) judge(use usage) {
	for _, m := range q.rows.models {
		// A manager of the project's own may give the arguments another meaning.
		if m.hiddenManager || q.managerMethod(m, q.call.Name()).Exists() || q.managerMethod(m, "_filter_or_exclude").Exists() {
			return
		}
	}
	if q.rows.kind != rows || q.call.IsGuarded() {
		return
	}
	for argument := range q.call.Arguments() {
		name := argument.Get("name")
		switch {
		case argument.Kind() == "string" && use&(paths|accessors) != 0:
			q.judgePath(argument, strings.TrimLeft(argument.Literal(), "-"), use)
		case argument.Kind() != "keyword_argument":
		case strings.HasSuffix(name.Text(), "defaults") && strings.HasSuffix(q.call.Name(), "_or_create"):
			for pair := range argument.Get("value").Parts() {
				q.judgePath(pair.Get("key"), pair.Get("key").Literal(), settings)
			}
		case use&(lookups|settings) != 0:
			q.judgePath(name, name.Text(), use)
		}
		if use&terms != 0 {
			q.judgeTerm(argument, map[py.Node]bool{})
		}
	}
}

// judgeTerm looks for the paths in an expression. It does not enter subqueries, whose paths are another model's.
func (q query) judgeTerm(n py.Node, seen map[py.Node]bool) {
	if seen[n] {
		return
	}
	seen[n] = true
	switch n.Kind() {
	case "identifier":
		bindings, _ := n.Bindings()
		for _, binding := range bindings {
			if binding.Kind() == "augmented_assignment" {
				q.judgeTerm(binding.Get("left"), seen)
			}
			q.judgeTerm(binding.Get("right"), seen)
		}
	case "keyword_argument":
		q.judgeTerm(n.Get("value"), seen)
	case "binary_operator", "unary_operator", "parenthesized_expression":
		for part := range n.Parts() {
			q.judgeTerm(part, seen)
		}
	case "call":
		q.judgeFunction(n, seen)
	}
}

func (q query) judgeFunction(call py.Node, seen map[py.Node]bool) {
	target := call.Get("function").Locate()
	name := target.From("django")
	switch {
	case target.Kind() == "function_definition" && target.Field("return_type").Text() == "Q":
		for _, result := range target.Returns() {
			q.judgeTerm(result, seen)
		}
		return
	case field.Among(call.Name(), "asc desc"):
		q.judgeTerm(call.Receiver(), seen)
	case name == "", field.Among(name, "Subquery Exists OuterRef"):
		return
	case field.Among(name, "F Count Sum Avg Min Max Lower Upper Length Coalesce Cast TruncDate"):
		q.judgePath(call.First(), call.First().Literal(), paths)
	}
	for argument := range call.Arguments() {
		if keyword := argument.Get("name"); keyword.Exists() && (name == "Q" || name == "When") &&
			!field.Among(keyword.Text(), "then condition") {
			q.judgePath(keyword, keyword.Text(), lookups)
		}
		q.judgeTerm(argument, seen)
	}
}
