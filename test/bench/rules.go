package main

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

const (
	benchInstincts = 500
	benchContexts  = 30

	// rulesTarget is how many empty programs those may add to a hook.
	rulesTarget = 3
)

// ruleCases come in pairs: each with rules follows the same case without any.
func ruleCases() (all []benchCase) {
	push := func(s *session) { s.expect(s.bash("git -C . push origin topic", func() {}), "a push was refused") }
	// After a compaction the agent is shown the rule each time, which costs a write.
	fresh := func(s *session) {
		s.start("compact")
		s.expect(s.bash("tool7 deploy --stage live", func() {}), "advice stopped a call")
	}
	ask := func(s *session) {
		s.prompt("Now make the discount apply to the whole order, and keep the rounding as it is.")
	}
	for _, c := range []benchCase{
		{name: "inject, prompt", hook: "memory-inject", event: "UserPromptSubmit", round: ask},
		{name: "inject, Edit", hook: "memory-inject", event: "PreToolUse", round: editing(goFile)},
		{name: "inject, Bash that fires", hook: "memory-inject", event: "PreToolUse", round: fresh},
		{name: "enforcer, Bash", hook: "enforcer", event: "PreToolUse", round: push},
	} {
		with, round := c, c.round
		c.name, c.verify = "Rules: "+c.name+", none", func(s *session) { s.expect(s.bash("tool0 deploy --stage live", func() {}), "a rule fired") }
		with.name = "Rules: " + with.name + ", 500"
		with.verify = rulesFire
		with.round = func(s *session) {
			if s.env == nil {
				installRules(s)
			}
			round(s)
		}
		all = append(all, c, with)
	}
	return append(all, benchCase{name: "Rules: instill-trigger, prompt", hook: "instill-trigger", event: "UserPromptSubmit", round: ask, verify: suggestsInstill})
}

// reportRules prints what the rules add in each pair, and tells whether the target was met.
func reportRules(w io.Writer, results []*result) (met bool) {
	met = true
	ratio := func(r *result) float64 { return median(r.times) / median(r.baselines) }
	for i, with := range results {
		if name, paired := strings.CutSuffix(with.name, ", 500"); paired && i > 0 && results[i-1].name == name+", none" {
			added := ratio(with) - ratio(results[i-1])
			met = met && added <= rulesTarget
			fmt.Fprintf(w, "%s: %d instincts and %d contexts add %.2f empty programs; the target is %d\n", name, benchInstincts, benchContexts, added, rulesTarget)
		}
	}
	return met
}

// installRules gives a session a store of its own, in which every fifth rule denies.
func installRules(s *session) {
	folder := filepath.Join(s.lab.scratch, "rules-"+s.id)
	s.env = []string{"INSTINCTS_PATH=" + folder, "CONTEXTS_PATH=" + folder}
	var store strings.Builder
	store.WriteString("version: \"1.0\"\ninstincts:\n")
	for n := range benchInstincts {
		action := "advise"
		if n%5 == 0 {
			action = "deny"
		}
		fmt.Fprintf(&store, `  rule-%[1]d:
    rule: Before you deploy with tool%[1]d, look at the plan and name the stage, because its default is the live one.
    domain: operations
    tags: [deploy, tool%[1]d]
    trigger_patterns: ['\btool%[1]d\s+(deploy|release)(?!.*--dry-run)', 'git push.*release-%[1]d\b', 'service%[1]d/.*\.ya?ml$']
    confidence: 0.8
    approved_by: human
    action: %[2]s
`, n, action)
	}
	files := map[string]string{"learned.instincts.yaml": store.String()}
	for n := range benchContexts {
		name := fmt.Sprint("tool", n)
		text, err := json.Marshal(object{"tool_category": name, "description": "How to use " + name,
			"best_practices": strings.Split(strings.Repeat("Look at the plan before every change, and name the stage.|", 10), "|"),
			"metadata":       object{"version": "1", "applies_to_tools": []string{name + ":*"}}})
		s.fail(err)
		files[name+"_context.json"] = string(text)
	}
	s.fail(writeFiles(folder, files))
}

func rulesFire(s *session) {
	s.expect(!s.bash("tool495 deploy", func() {}), "a deny rule let a call through")
	said := s.send("PreToolUse", object{"tool_name": "Bash", "tool_input": object{"command": "tool29 release"}, "tool_use_id": "toolu_last"})
	s.expect(mentions(said, "rule-29:") && mentions(said, "tool29 context"), "a rule or a context was not given: %s", said.Raw)
}

func suggestsInstill(s *session) {
	s.prompt("No, round down.")
	said := s.send("UserPromptSubmit", object{"prompt": "That's wrong again."})
	s.expect(mentions(said, "/instill"), "two corrections brought no suggestion: %s", said.Raw)
}
