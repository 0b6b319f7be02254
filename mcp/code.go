package mcp

import (
	"fmt"

	"chainguard/internal/check"
	"chainguard/internal/check/driver"
	"chainguard/internal/check/packages"
	"chainguard/internal/check/symbol"
	"chainguard/internal/lang/analysis"
	"chainguard/internal/lang/architecture"
	"chainguard/internal/project"
	"chainguard/internal/project/workspace"
	"chainguard/internal/project/worktree"
	"chainguard/internal/task"
	"chainguard/mcp/toon"
)

func codeTools() []tool {
	return []tool{
		define("chainguard_validate_symbols", reads,
			"Check a file or snippet for calls of names that do not exist.", validateWith(&symbol.Check)),
		define("chainguard_validate_packages", reads,
			"Check a file or snippet for imports of undeclared packages.", validateWith(&packages.Check)),
		define("chainguard_symbol_mode", adds, "Show or set the symbol check's mode for this task.", symbolMode),
		define("chainguard_analyze", reads,
			"What a change to a file or folder may affect: its users, tests and complex functions.", analyze),
		define("chainguard_analyze_code", reads,
			"Outline one file: its classes, functions and imports. For its users, call chainguard_analyze.", analyzeCode),
		define("chainguard_detect_architecture", reads, "The project's pattern and frameworks, with evidence.", detectArchitecture),
	}
}

func validateWith(only *check.Check) func(*call, driver.Subject) (string, error) {
	return func(c *call, subject driver.Subject) (string, error) {
		findings, err := driver.CheckSubject(c.ctx, c.Session, only, subject)
		if err != nil || len(findings) == 0 {
			return "Nothing found. Anything that cannot be judged offline was skipped.", err
		}
		type row struct {
			Line    int    `json:"line"`
			Name    string `json:"name"`
			Certain bool   `json:"certain"`
			Message string `json:"message"`
		}
		var rows []row
		for _, finding := range findings {
			rows = append(rows, row{finding.Line, finding.Name, finding.Certain, finding.Message})
		}
		return table("findings", rows, "`chainguard check` lists all")
	}
}

func symbolMode(c *call, p struct {
	Mode string `json:"mode" oneof:"OFF WARN STRICT ADAPTIVE"`
}) (string, error) {
	t, err := task.Current(c.Session)
	if err != nil || p.Mode == "" {
		return "Symbol check: " + driver.SymbolMode(c.Session, t), err
	}
	return fmt.Sprintf("Symbol check: %s, for this task. The receipt shows a change.", p.Mode), driver.SetSymbolMode(c.Session, t, p.Mode)
}

func analyze(c *call, p struct {
	Target string `json:"target" need:"true"`
}) (string, error) {
	return describeCode(c, p.Target, analysis.Survey)
}

func analyzeCode(c *call, p struct {
	File string `json:"file" need:"true"`
}) (string, error) {
	return describeCode(c, p.File, analysis.Structure)
}

func detectArchitecture(c *call, _ none) (string, error) {
	files, err := worktree.Files(c.ctx, c.Session.Project.Tree.Root)
	if err != nil {
		return "", err
	}
	return toon.Encode(architecture.Detect(c.ctx, c.Session.Project.Tree.Root, files))
}

func describeCode[Result any](c *call, path string, describe func(*workspace.Workspace, string) (Result, error)) (string, error) {
	inspector := driver.New(c.ctx, c.Session, c.Session.Project.Tree, nil)
	defer inspector.Close()
	result, err := describe(inspector.Workspace(), project.Resolve(project.Absolute(c.Session.Project.Start, path)))
	if err != nil {
		return "", err
	}
	return toon.Encode(result)
}
