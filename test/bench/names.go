package main

import (
	"fmt"
	"path"
)

// A sample is a language's 500-line file, and what else a project in it holds.
type sample struct {
	language, file string
	head, part     string
	neighbour      string // a small file, numbered
	manifest       map[string]string
	call, invented string // a real call in the file, and one that does not exist
}

// nameCases measure the whole check, in a project and in one ten times the size.
func nameCases() []benchCase {
	var all []benchCase
	for _, s := range samples() {
		for _, files := range []int{300, 3000} {
			all = append(all, benchCase{fmt.Sprintf("All checks, %s, %d files", s.language, files), 12, false, "enforcer", "PostToolUse",
				prepared(s.project(files), editing(s.file)), s.catchesInvention})
		}
	}
	return all
}

// prepared commits files before a case's first round.
func prepared(files map[string]string, round func(*session)) func(*session) {
	return func(s *session) {
		if s.written == "" {
			s.fail(writeFiles(s.project, files))
			s.fail(s.lab.commit(s.project))
		}
		round(s)
	}
}

func syntaxOnly(round func(*session)) func(*session) {
	return prepared(map[string]string{".chainguard/config.yaml": "checks: {symbols: OFF, packages: false}\n"}, round)
}

func (s sample) project(size int) map[string]string {
	files := map[string]string{s.file: source(s.head, s.part)}
	for name, content := range s.manifest {
		files[name] = content
	}
	for n := range size {
		files[fmt.Sprintf("src/area%d/file%d%s", n/20, n, path.Ext(s.file))] = fmt.Sprintf(s.neighbour, n)
	}
	return files
}

func (s sample) catchesInvention(in *session) {
	tracked(in)
	in.expect(!mentions(in.status().Get("task.open"), s.file), "a sound file has a finding")
	in.edit(s.file, s.call, s.invented)
	in.expect(mentions(in.status().Get("task.open"), s.file), "the invented call %s went unseen", s.invented)
}

func samples() []sample {
	return []sample{
		{"Go", goFile, goHead, goPart, "package area\n\nfunc F%d() {}\n", nil, "errors.New", "errors.Make"},
		{"TypeScript", tsFile, tsHead, tsPart, "export function f%d() {}\n", nil, "Math.round", "roundUp"},
		{"Python", "src/orders.py", pythonHead, pythonPart, "def f%d():\n    pass\n", map[string]string{"requirements.txt": "requests\n"}, "json.dumps", "json.encode"},
		{"PHP", "src/Orders.php", phpHead, phpPart, "<?php\nnamespace Shop;\nclass File%d {}\n",
			map[string]string{"composer.json": `{"autoload": {"psr-4": {"Shop\\": "src/"}}}`}, "strtolower", "lowercase"},
		{"C#", "src/Orders.cs", csharpHead, csharpPart, "namespace Shop;\npublic class File%d {}\n", map[string]string{
			"Shop.csproj": `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup></Project>`}, "Math.Round", "Math.RoundUp"},
		{"Rust", "src/lib.rs", rustHead, rustPart, "pub fn f%d() {}\n",
			map[string]string{"Cargo.toml": "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"}, "HashMap::new", "new_map"},
	}
}

const pythonHead = "import json\nimport os\n\nREVISION = \"%s\"\n"

const pythonPart = `

class Order%[1]d:
    """A basket with a discount."""

    def __init__(self, prices):
        self.prices = dict(prices)

    def total(self, *items):
        if not items:
            raise ValueError("empty order")
        return round(sum(self.prices[item] for item in items))

    def save(self, folder):
        with open(os.path.join(folder, "order"), "w") as file:
            file.write(json.dumps(self.total(*self.prices)))
`

const phpHead = "<?php\nnamespace Shop;\n\nconst REVISION = '%s';\n"

const phpPart = `
/** A basket with a discount. */
final class Order%[1]d
{
    public function __construct(private array $prices) {}

    public function total(string ...$items): int
    {
        if (count($items) === 0) {
            throw new \InvalidArgumentException(sprintf('empty order %%d', 1));
        }
        return (int) round(array_sum(array_map(fn ($item) => $this->price($item), $items)));
    }

    private function price(string $item): int
    {
        return $this->prices[strtolower($item)];
    }
}
`

const csharpHead = "using System;\nusing System.Collections.Generic;\nusing System.Linq;\n\nnamespace Shop;\n\nstatic class Build { const string Revision = \"%s\"; }\n"

const csharpPart = `
/// <summary>A basket with a discount.</summary>
public sealed class Order%[1]d
{
    private readonly Dictionary<string, int> prices = new Dictionary<string, int>();

    public int Total(List<string> items)
    {
        if (items.Count == 0)
        {
            throw new ArgumentException("empty order");
        }
        return (int)Math.Round(items.Sum(item => Price(item)) * 0.9);
    }

    private int Price(string item) => prices[item.ToLowerInvariant()];
}
`

const rustHead = "use std::collections::HashMap;\n\npub const REVISION: &str = \"%s\";\n"

const rustPart = `
/// A basket with a discount.
pub struct Order%[1]d {
    prices: HashMap<String, u32>,
}

impl Order%[1]d {
    pub fn new() -> Self {
        Self { prices: HashMap::new() }
    }

    pub fn total(&self, items: &[String]) -> Result<u32, String> {
        if items.is_empty() {
            return Err(String::from("empty order"));
        }
        Ok(items.iter().filter_map(|item| self.prices.get(item)).sum())
    }
}
`
