package column

import (
	"slices"
	"strings"

	"chainguard/internal/lang/dbschema"
)

// The translation keeps a statement's names and scopes and nothing else: it is
// only ever prepared. What it does not know stays, and SQLite then refuses it.

// upperMark keeps PostgreSQL's letter case apart for SQLite, which ignores it.
const upperMark = "ˆ"

// key is the name by which SQLite knows a table or column.
func key(engine dbschema.Engine, name string) string {
	if engine != dbschema.Postgres {
		return strings.ToLower(name)
	}
	var marked strings.Builder
	for _, r := range name {
		if r >= 'A' && r <= 'Z' {
			marked.WriteString(upperMark)
		}
		marked.WriteRune(r)
	}
	return strings.ToLower(marked.String())
}

func bare(name string) token { return token{kind: word, text: name} }

func punctuation(text string) token { return token{kind: mark, text: text} }

// call stands for any function: char takes any number of arguments.
func call(arguments tokens) tokens {
	return tokens{bare("char"), {kind: group, text: "(", inner: arguments}}
}

const (
	units = "microsecond millisecond second minute hour day week month quarter year year_month day_hour day_minute day_second " +
		"hour_minute hour_second minute_second epoch dow doy isodow isoyear decade century"
	typeWords = "date time timestamp timestamptz datetime char nchar signed unsigned binary decimal integer int " +
		"double float json jsonb uuid text"
	noise = "sql_calc_found_rows sql_no_cache sql_cache sql_small_result sql_big_result sql_buffer_result " +
		"high_priority low_priority delayed distinctrow"
)

type translator struct{ engine dbschema.Engine }

func (tr translator) write(out *strings.Builder, ts tokens) {
	for _, t := range ts {
		switch t.kind {
		case quoted:
			out.WriteString(dbschema.SQLite.Quote(key(tr.engine, t.text)))
		case text:
			out.WriteString("''")
		case value:
			if t.text != "" && strings.Trim(t.text, "0123456789") == "" {
				out.WriteString(t.text) // it may be a column's position
			} else {
				out.WriteString("null")
			}
		case group:
			out.WriteByte('(')
			tr.write(out, t.inner)
			out.WriteByte(')')
		default:
			out.WriteString(t.text)
		}
		out.WriteByte(' ')
	}
}

func (tr translator) statement(ts tokens) string {
	var out strings.Builder
	tr.write(&out, tr.level(tr.reshape(ts)))
	return out.String()
}

// reshape turns the statements that SQLite lacks into queries with the same names.
func (tr translator) reshape(ts tokens) tokens {
	verb := ts.find("select insert replace update delete")
	with, ts := ts[:verb:verb], ts[verb:]
	query := func(columns, rest tokens) tokens {
		return slices.Concat(with, tokens{bare("select")}, columns, tokens{bare("from")}, rest)
	}
	set, from := ts.find("set"), ts.find("from")
	switch {
	case ts.at(0).is("update") && tr.engine == dbschema.MySQL && set < len(ts):
		end := set + ts[set:].find("where order limit")
		return query(ts[set+1:end], slices.Concat(ts[1:set], ts[end:]))
	case ts.at(0).is("insert replace") && set < ts.find("values select on") && ts.find("into") < set:
		return query(ts[set+1:ts.find("on")], ts[ts.find("into")+1:set])
	case ts.at(0).is("delete") && from < len(ts):
		end := ts.find("returning")
		rest := slices.Clone(ts[from+1 : max(end, from+1)])
		if using := rest.find("using"); using < len(rest) && rest.at(using+1).kind != group {
			rest[using] = punctuation(",")
		}
		return query(slices.Concat(ts[min(end+1, len(ts)):], tokens{punctuation(",")}[:min(1, len(ts)-end)], tokens{bare("null")}), rest)
	case ts.at(0).is("update") && set > 2 && ts[set-1].isName() && ts[set-2].isName() && !ts[set-2].is("only"):
		return slices.Concat(with, ts[:set-1], tokens{bare("as")}, ts[set-1:])
	}
	return slices.Concat(with, ts)
}

// level translates the tokens of one depth.
func (tr translator) level(ts tokens) (out tokens) {
	for i := 0; i < len(ts); {
		replacement, used := tr.clause(ts, i)
		if used == 0 {
			replacement, used = tr.operator(ts, i)
		}
		if used == 0 {
			replacement, used = tr.operand(ts, i)
		}
		out = append(out, replacement...)
		i = i + used
	}
	return out
}

// clause, operator and operand return the replacement for the tokens at i, and how many those are.
func (tr translator) clause(ts tokens, i int) (tokens, int) {
	previous := ts.at(i - 1)
	t := ts[i]
	next := ts.at(i + 1)
	switch {
	case t.kind != word || previous.is("."):
	case t.is("limit offset") && (next.kind == value || next.is("all")), t.is("fetch") && next.is("first next"),
		t.is("for") && next.is("update share no key"), t.is("lock") && next.is("in"):
		return nil, len(ts) - i
	case t.is("distinct") && next.is("on"):
		return tokens{t}, 3
	case t.is("on") && next.is("duplicate"):
		return tokens{t, bare("conflict"), bare("do"), bare("update"), bare("set")}, 4
	case t.is("conflict") && next.is("on"):
		return tokens{t}, 4
	case t.is("use force ignore") && next.is("index key"):
		return nil, 3
	case next.is("=") && ts.at(i+2).is(">"): // a named argument
		return nil, 3
	case next.is(":="):
		return nil, 2
	case t.is("into") && ts.at(0).is("select") && ts[i:].has("from"):
		return nil, ts[i:].find("from")
	case t.is("straight_join") && !previous.is("select"):
		return tokens{bare("join")}, 1
	case t.is("sounds") && next.is("like") && tr.engine == dbschema.MySQL:
		return nil, 1
	case t.is("unknown") && previous.is("is not"):
		return tokens{bare("null")}, 1
	case t.is("with") && next.is("rollup"), t.is("collate"):
		return nil, 2
	case t.is("ignore") && previous.is("insert"), t.is("only") &&
		previous.is("from update join") && next.isName(), t.is("lateral"), t.is(noise):
		return nil, 1
	case t.is("default") && !next.is("values"):
		return tokens{bare("null")}, 1
	}
	return nil, 0
}

func (tr translator) operator(ts tokens, i int) (tokens, int) {
	t := ts[i]
	next := ts.at(i + 1)
	plus := tokens{punctuation("+")}
	switch {
	case t.is("::"):
		return nil, 1 + typeLength(ts[i+1:])
	case t.is("!~* !~ ~* ~ @> <@ @@ && #>> #> <-> <=> ^"), t.is("div mod xor") && tr.engine == dbschema.MySQL && next.kind != group:
		return plus, 1
	case t.is("ilike") && tr.engine == dbschema.Postgres, t.is("regexp rlike"):
		return tokens{bare("like")}, 1
	case t.raw == "?" && next.kind == text && tr.engine == dbschema.Postgres: // tests for a JSON key; not a placeholder
		return plus, 1
	case t.is("between") && next.is("symmetric"):
		return tokens{t}, 2
	case t.is("similar") && next.is("to"):
		return tokens{bare("like")}, 2
	case t.is("at") && next.is("time"):
		return plus, 3
	case t.is("over filter") && next.kind == group:
		return append(plus, call(tr.arguments(next.inner))...), 2
	case t.is("within") && next.is("group"):
		return append(plus, call(tr.arguments(ts.at(i+2).inner))...), 3
	case t.is("over") && ts.at(i-1).kind == group:
		return nil, 2
	case t.is("against") && next.kind == group:
		return nil, 2
	}
	return nil, 0
}

// typeLength counts the tokens of the type that starts ts.
func typeLength(ts tokens) int {
	n := 1
	for ts.at(n).kind == group || ts.at(n).is(". precision varying with without time zone") || ts.at(n-1).is(".") {
		n++
	}
	return n
}

func (tr translator) operand(ts tokens, i int) (tokens, int) {
	previous := ts.at(i - 1)
	t := ts[i]
	next := ts.at(i + 1)
	switch {
	case t.kind == group && t.raw == "[" && !previous.is("array"):
		return nil, 1
	case t.kind == group:
		t.inner = tr.level(t.inner)
	case t.kind == value && previous.is("in"):
		return tokens{{kind: group}}, 1
	case t.is("interval") && tr.engine == dbschema.MySQL && next.kind != absent && ts[i+2:].has(units):
		unit := i + 2 + ts[i+2:].find(units)
		return tr.level(ts[i+1 : unit]), unit + 1 - i
	case t.is("nextval lastval setval") && tr.engine == dbschema.MySQL && next.kind == group: // they name a sequence
		return tokens{bare("null")}, 2
	case t.is("extract timestampadd timestampdiff get_format") && next.kind == group && len(next.inner) > 2 && next.inner[1].is("from ,"):
		return call(tr.arguments(next.inner[2:])), 2 // the first word is a unit
	case t.is("convert") && tr.engine == dbschema.MySQL && next.kind == group:
		return call(tr.arguments(next.inner[:next.inner.find(",")])), 2 // a type follows
	case t.is("_utf8 _utf8mb4 _binary _latin1") && next.kind == text:
		return nil, 1
	case t.is("interval") && tr.engine != dbschema.SQLite && ts.at(i+2).is(units):
		return tr.level(tokens{next}), 3
	case t.is("interval "+typeWords) && next.kind == text && !previous.is("."), t.is("binary") && next.isName():
		return nil, 1
	case t.is("any some all array") && next.isQuery() && !previous.is("union except intersect"):
		return nil, 1
	case t.isName() && next.is(".") && ts.at(i+3).kind == group && !previous.is("into"):
		return tokens{bare("null")}, 4 // such as sqlc.arg(name), whose argument is not a column
	case isCall(ts, i):
		return call(tr.arguments(next.inner)), 2
	}
	return tokens{t}, 1
}

func isCall(ts tokens, i int) bool {
	previous := ts.at(i - 1)
	t := ts[i]
	next := ts.at(i + 1)
	if next.kind != group || (next.raw == "[" && !t.is("array")) || previous.is("into as . insert") ||
		(ts.at(i+2).is("as") && (ts.at(i+3).isQuery() || ts.at(i+3).is("materialized not"))) {
		return false
	}
	return (t.kind == word && t.isName()) || t.is("left right") || (t.is("values all") && previous.is("= + - * , <> != < >"))
}

// arguments keeps the expressions within a call or a window, whatever words lie between.
func (tr translator) arguments(ts tokens) (out tokens) {
	if ts.at(0).is("select with") {
		return tokens{{kind: group, inner: tr.level(ts)}}
	}
	start := 0
	flush := func(end int) {
		part := ts[start:end]
		if len(part) > 0 && (len(part) > 1 || !part[0].is("* "+units+" "+typeWords)) {
			out = append(append(out, tr.level(part)...), punctuation(","))
		}
		start = end + 1
	}
	for i, t := range ts {
		next := ts.at(i + 1)
		if t.is("as using") || (t.is("rows range groups") && (next.kind == value || next.is("between unbounded current"))) {
			ts = ts[:i]
			break
		}
		if t.is(", from for by order partition distinct asc desc separator placing leading trailing both where nulls") ||
			(t.is("in") && next.kind != group && next.kind != value) || ts.at(i-1).is("nulls") {
			flush(i)
		}
	}
	flush(len(ts))
	return out[:max(0, len(out)-1)]
}
