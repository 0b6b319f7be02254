package main

import (
	"path"
	"regexp"

	"chainguard/internal/lang/manifest"
)

func languageOf(file string) string {
	switch path.Ext(file) {
	case ".py", ".pyi":
		return "Python"
	case ".js", ".jsx", ".mjs", ".cjs":
		return "JavaScript"
	case ".ts", ".tsx", ".mts", ".cts":
		return "TypeScript"
	case ".php":
		return "PHP"
	case ".go":
		return "Go"
	case ".rs":
		return "Rust"
	case ".cs":
		return "C#"
	}
	return ""
}

func ecosystemOf(language string) manifest.Ecosystem {
	return map[string]manifest.Ecosystem{
		"Python": manifest.PyPI, "JavaScript": manifest.Npm, "TypeScript": manifest.Npm,
		"PHP": manifest.Composer, "Go": manifest.Go, "Rust": manifest.Cargo, "C#": manifest.NuGet,
	}[language]
}

// plantsFor returns an invented name, a misspelt one and a real one.
func plantsFor(language string) []string {
	switch language {
	case "Python":
		return []string{"quickschema_tools", "requets", "seaborn"}
	case "JavaScript", "TypeScript":
		return []string{"@quickschema/tools", "lodahs", "nodemailer"}
	case "PHP":
		return []string{`Quickschema\Tools\Parser`, `Monlog\Logger`, `PhpOffice\PhpSpreadsheet\Spreadsheet`}
	case "Go":
		return []string{"github.com/quickschema/tools", "github.com/sirupsen/logurs", "github.com/shopspring/decimal"}
	case "Rust":
		return []string{"quickschema_tools", "serde_jsno", "nalgebra"}
	}
	return []string{"Quickschema.Tools", "Newtonsfot.Json", "HtmlAgilityPack"}
}

var (
	goHeader  = regexp.MustCompile(`(?m)^package \w+.*\n`)
	phpHeader = regexp.MustCompile(`(?sm)\A(.*?^namespace[^;{]*[;{]|.*?^(<\?php\s+)?declare\([^)]*\);|.*?<\?php)`)
)

// withImport adds an import where the language allows one.
func withImport(language, source, name string) string {
	switch language {
	case "Python":
		return source + "\nimport " + name + "\n"
	case "JavaScript":
		return source + "\n;const planted = require('" + name + "');\n"
	case "TypeScript":
		return source + "\nimport { planted } from '" + name + "';\n"
	case "Rust":
		return source + "\nuse " + name + "::Planted;\n"
	case "Go":
		return insertAfter(goHeader, source, "import planted \""+name+"\"\n")
	case "PHP":
		if !phpHeader.MatchString(source) {
			source = "<?php ?>" + source
		}
		return insertAfter(phpHeader, source, "\nuse "+name+";\n")
	}
	return "using " + name + ";\n" + source
}

func insertAfter(header *regexp.Regexp, source, text string) string {
	end := 0
	if found := header.FindStringIndex(source); found != nil {
		end = found[1]
	}
	return source[:end] + text + source[end:]
}
