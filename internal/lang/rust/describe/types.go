package main

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"chainguard/internal/lang/code"
)

var (
	primitive = regexp.MustCompile(`<dt[^>]*><a class="primitive" href="primitive\.(\w+)\.html"`)
	member    = regexp.MustCompile(`(?s)<section id="(?:method|tymethod|variant|associatedconstant|associatedtype)\.(\w+)[^"]*"` +
		` class="(\w+).*?class="code-header">(.*?)</h[34]>`)
	impl     = regexp.MustCompile(`(?s)<section id="impl-(\w+)[^"]*" class="impl[^"]*">.*?class="code-header">(.*?)</h3>`)
	deref    = regexp.MustCompile(`class="associatedtype">Target</a> = (.*?)</h4>`)
	typeLink = regexp.MustCompile(`^(?:&amp;(?:'\w+ )?(?:mut )?)?(?:Self\b|` +
		`<a class="(?:struct|enum|type|primitive)" href="([^"]+)"[^>]*>[^<]*</a>)(::|&lt;(?:'\w+, )?)?`)
)

// nameless are the primitive types that have no name in source code.
var nameless = map[string]bool{"array": true, "fn": true, "never": true, "pointer": true, "reference": true, "tuple": true, "unit": true}

// uncalled are traits that most types have and whose methods are seldom called by name.
var uncalled = regexp.MustCompile(`^(marker::|fmt::|ops::[^D]|ops::Div|simd::|cmp::Eq|iter::(Fused|Trusted))`)

// section returns the part of a page under a heading.
func section(page, id string) string {
	_, text, _ := strings.Cut(page, `<h2 id="`+id+`"`)
	for _, next := range []string{
		"deref-methods", "trait-impl", "synthetic-impl", "blanket-impl", "foreign-impls", "implementors", "implementations",
	} {
		text, _, _ = strings.Cut(text, `<h2 id="`+next)
	}
	return text
}

func declaration(page string) string {
	_, text, _ := strings.Cut(page, `<pre class="rust item-decl">`)
	text, _, _ = strings.Cut(text, "</pre>")
	return text
}

// typePage describes a type: its Bases are its traits, and its Type is its Deref target.
func (d describer) typePage(owner, class, name, file string) {
	page := d.read(file)
	dir := path.Dir(file)
	def := code.Def{Name: name, Kind: code.Class}
	own := section(page, "variants") + section(page, "implementations")
	switch class {
	case "enum":
		def.Kind = code.Enum
	case "trait":
		def.Kind, own = code.Trait, page
		for _, end := range []string{"implementations", "foreign-impls", "implementors"} {
			own, _, _ = strings.Cut(own, `<h2 id="`+end+`"`)
		}
	}
	impls := section(page, "trait-implementations")
	if class != "trait" {
		def.Bases = traits(dir, impls)
	}
	if match := deref.FindStringSubmatch(impls); match != nil {
		def.Type = typeAt(dir, match[1])
	}
	if !d.print(owner, def) {
		return
	}
	for _, match := range member.FindAllStringSubmatch(own, -1) {
		row := code.Def{Name: match[1], Kind: code.Constant}
		switch {
		case match[2] == "variant":
			row.Kind = code.Field
			row.Type = self()
		case class != "trait" && match[2] == "method":
			row.Kind = code.Method
			row.Type = result(dir, match[3])
		}
		d.print(owner+name+"/", row)
	}
}

func traits(dir, impls string) (bases []*code.Expr) {
	for _, match := range impl.FindAllStringSubmatch(impls, -1) {
		var link string
		if at := strings.Index(match[2], "trait."+match[1]+".html"); at >= 0 {
			link = match[2][strings.LastIndexByte(match[2][:at], '"')+1:at] + "trait." + match[1] + ".html"
		}
		trait := target(dir, link)
		isSame := func(base *code.Expr) bool { return base.Name == trait.Name }
		if trait != nil && !uncalled.MatchString(trait.Name) && !slices.ContainsFunc(bases, isSame) {
			bases = append(bases, trait)
		}
	}
	return bases
}

func self() *code.Expr { return &code.Expr{Op: code.OpName, Name: "Self"} }

// result reads a signature's return type. It ignores the arrows of closure types.
func result(dir, signature string) *code.Expr {
	signature, _, _ = strings.Cut(signature, `<div class="where">`)
	at := strings.LastIndex(signature, ") -&gt; ")
	if at < 0 || strings.Contains(signature, "-&gt; impl") {
		return nil
	}
	rest := signature[at+len(") -&gt; "):]
	if strings.Count(rest, "(") != strings.Count(rest, ")") || strings.Contains(rest, "&gt;(") {
		return nil
	}
	return typeAt(dir, rest)
}

// typeAt reads the type that text starts with, and its first argument.
func typeAt(dir, text string) *code.Expr {
	match := typeLink.FindStringSubmatch(text)
	switch {
	case match == nil || match[2] == "::":
		return nil
	case match[1] == "":
		return self()
	}
	named := target(dir, match[1])
	if argument := typeAt(dir, text[len(match[0]):]); named != nil && match[2] != "" && argument != nil {
		return &code.Expr{Op: code.OpApply, X: named, Args: []*code.Expr{argument}}
	}
	return named
}

// target turns a link into a path below std, in the form that the rules look up directly.
func target(dir, link string) *code.Expr {
	if link == "" || strings.Contains(link, "#") {
		return nil
	}
	segments := strings.Split(path.Join(dir, link), "/")[1:]
	last := len(segments) - 1
	class, name, _ := strings.Cut(strings.TrimSuffix(segments[last], ".html"), ".")
	switch segments = segments[:last]; {
	case class == "primitive" && nameless[name]:
		return nil
	case class == "primitive":
		segments = append(segments, class, name)
	case class != "index":
		segments = append(segments, name)
	}
	return &code.Expr{Op: code.OpModule, Name: strings.Join(segments, "::"), Tag: "s"}
}
