#include "flatten.h"

#include <stdbool.h>
#include <stdlib.h>

// The runtime is linked from smacker/go-tree-sitter, whose headers cgo cannot
// reach from here. These declarations must match its api.h.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct { uint32_t row, column; } TSPoint;

void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void ts_parser_set_timeout_micros(void *, uint64_t);
void *ts_parser_parse_string(void *, const void *, const char *, uint32_t);
void ts_tree_delete(void *);
TSNode ts_tree_root_node(const void *);
uint32_t ts_node_descendant_count(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
TSPoint ts_node_start_point(TSNode);
TSPoint ts_node_end_point(TSNode);
uint16_t ts_node_symbol(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_is_extra(TSNode);
bool ts_node_has_error(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

static flat_node describe(const TSTreeCursor *cursor, uint32_t parent, uint32_t previous) {
  TSNode node = ts_tree_cursor_current_node(cursor);
  return (flat_node){
      .start = ts_node_start_byte(node),
      .end = ts_node_end_byte(node),
      .row = ts_node_start_point(node).row,
      .end_row = ts_node_end_point(node).row,
      .parent = parent,
      .previous = previous,
      .kind = ts_node_symbol(node),
      .field = ts_tree_cursor_current_field_id(cursor),
      .named = ts_node_is_named(node),
      .extra = ts_node_is_extra(node),
      .has_error = ts_node_has_error(node),
  };
}

// The tree is walked by recursion, so what lies deeper is left out and counts as an error.
enum { deepest = 5000 };

static uint32_t flatten(TSNode root, flat_node *nodes, uint32_t capacity) {
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  uint32_t count = 1, at = count++, depth = 0;
  nodes[at] = describe(&cursor, 0, 0);
  while (count < capacity) {
    if (depth == deepest) {
      for (uint32_t above = at; above && !nodes[above].has_error; above = nodes[above].parent) nodes[above].has_error = true;
    }
    if (depth < deepest && ts_tree_cursor_goto_first_child(&cursor)) {
      depth++;
      nodes[at].child = count;
      nodes[count] = describe(&cursor, at, 0);
    } else {
      while (at && !ts_tree_cursor_goto_next_sibling(&cursor)) {
        ts_tree_cursor_goto_parent(&cursor);
        at = nodes[at].parent;
        depth--;
      }
      if (!at) break;
      nodes[at].next = count;
      nodes[count] = describe(&cursor, nodes[at].parent, at);
    }
    at = count++;
  }
  ts_tree_cursor_delete(&cursor);
  return count;
}

flat_node *flat_parse(const void *language, const char *source, uint32_t length,
                      uint64_t timeout_micros, uint32_t *count) {
  void *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  ts_parser_set_timeout_micros(parser, timeout_micros);
  void *tree = ts_parser_parse_string(parser, NULL, length ? source : "", length);
  ts_parser_delete(parser);
  if (!tree) return NULL;

  TSNode root = ts_tree_root_node(tree);
  uint32_t capacity = ts_node_descendant_count(root) + 1;
  flat_node *nodes = calloc(capacity, sizeof *nodes);
  if (nodes) *count = flatten(root, nodes, capacity);
  ts_tree_delete(tree);
  return nodes;
}
