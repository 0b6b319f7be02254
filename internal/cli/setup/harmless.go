package setup

import "strings"

// serverRule is the permission rule for all of the plugin's tools, and the start of the rule for one.
const serverRule = "mcp__plugin_chainguard_core"

// HarmlessTools lists the tools that only read or record bookkeeping. None runs a command
// of the model's, reaches a network, deletes, or switches a check off.
func HarmlessTools() []string {
	return strings.Fields(`
		chainguard_set_scope chainguard_finish chainguard_track chainguard_track_batch chainguard_status chainguard_context
		chainguard_set_phase chainguard_check_criteria chainguard_validate chainguard_alert chainguard_projects

		chainguard_test_status chainguard_history chainguard_recall chainguard_learn

		chainguard_validate_symbols chainguard_validate_packages chainguard_analyze chainguard_analyze_code
		chainguard_detect_architecture

		chainguard_kanban chainguard_kanban_show chainguard_kanban_detail chainguard_kanban_history
		chainguard_kanban_add chainguard_kanban_move chainguard_kanban_archive

		chainguard_word_count chainguard_track_chapter chainguard_log_command
		chainguard_add_source chainguard_sources chainguard_index_fact chainguard_facts

		get_tool_context get_syntax_rules list_available_contexts apply_auto_corrections build_injection list_instincts

		chainguard_memory_query chainguard_memory_status chainguard_memory_summarize chainguard_list_exports`)
}

func harmlessRules() []string {
	rules := HarmlessTools()
	for i, tool := range rules {
		rules[i] = serverRule + "__" + tool
	}
	return rules
}
