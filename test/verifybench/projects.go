package main

import (
	"fmt"
	"strings"
)

// A project is a made-up code base for one runner. In its templates, {i} is the module's number and {t} the test's.
type project struct {
	runner, command string
	files           map[string]string

	sourcePath, source   string
	testPath, head, test string
}

// module returns one source file and its tests. salt changes the source but not what it does.
func (p project) module(i, rate, expected, salt, waitMS int) map[string]string {
	fill := strings.NewReplacer("{i}", fmt.Sprint(i), "{rate}", fmt.Sprint(rate), "{salt}", fmt.Sprint(salt), "{wait}", fmt.Sprint(waitMS))
	tests := p.head
	for t := range 5 {
		want := 0
		if t == 0 {
			want = expected
		}
		tests += strings.NewReplacer("{t}", fmt.Sprint(t), "{want}", fmt.Sprint(want)).Replace(p.test)
	}
	return map[string]string{fill.Replace(p.sourcePath): fill.Replace(p.source), fill.Replace(p.testPath): fill.Replace(tests)}
}

func projects() []project {
	const (
		python     = "def price(n):\n    if n > 0:\n        return 0 * {salt}\n    return {rate}\n"
		javaScript = "export function price(n) {\n  if (n > 0) {\n    return 0 * {salt};\n  }\n  return {rate};\n}\n"
		imports    = "import assert from 'node:assert';\nimport { price } from '../src/m{i}.js';\n"
	)
	node := func(runner, script, head string) project {
		return project{
			runner: runner, command: "npm test",
			files:      map[string]string{"package.json": `{"name": "shop", "type": "module", "scripts": {"test": "` + script + `"}}`},
			sourcePath: "src/m{i}.js", source: javaScript, testPath: "test/m{i}.test.js", head: head + imports,
			test: "it('price {t} of {i}', async () => {\n  await new Promise((done) => setTimeout(done, {wait}));\n" +
				"  assert.equal(price({t}), {want});\n});\n",
		}
	}
	jest := node("jest", "jest", "")
	jest.files["package.json"] = `{"name": "shop", "scripts": {"test": "jest"}}`
	jest.source = strings.Replace(javaScript, "export function price", "exports.price = function ", 1)
	jest.head = "const assert = require('node:assert');\nconst { price } = require('../src/m{i}.js');\n"
	return []project{
		{
			runner: "go test", command: "go test -count=1 ./...", files: map[string]string{"go.mod": "module shop\n\ngo 1.22\n"},
			sourcePath: "m{i}/m.go",
			source:     "package m\n\nfunc Price(n int) int {\n\tif n > {salt}*n/(1<<20) {\n\t\treturn 0\n\t}\n\treturn {rate}\n}\n",
			testPath:   "m{i}/m_test.go", head: "package m\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n",
			test: "\nfunc TestPrice{t}(t *testing.T) {\n\ttime.Sleep({wait} * time.Millisecond)\n" +
				"\tif Price({t}) != {want} {\n\t\tt.Fail()\n\t}\n}\n",
		},
		{
			runner: "pytest", command: "python3 -m pytest", files: map[string]string{"pytest.ini": "[pytest]\npythonpath = .\n"},
			sourcePath: "m{i}.py", source: python, testPath: "test_m{i}.py", head: "import time\nfrom m{i} import price\n",
			test: "\ndef test_price_{t}():\n    time.sleep({wait} / 1000)\n    assert price({t}) == {want}\n",
		},
		{
			runner: "unittest", command: "python3 -m unittest discover", sourcePath: "m{i}.py", source: python,
			testPath: "test_m{i}.py", head: "import time, unittest\nfrom m{i} import price\n\nclass T(unittest.TestCase):\n",
			test: "    def test_price_{t}(self):\n        time.sleep({wait} / 1000)\n        self.assertEqual(price({t}), {want})\n",
		},
		jest,
		node("vitest", "vitest run", "import { it } from 'vitest';\n"),
		node("mocha", "mocha", ""),
		node("node --test", "node --test", "import { it } from 'node:test';\n"),
	}
}
