#include <stdint.h>

// One node of a flattened tree. Links are indexes; 0 means none.
typedef struct {
  uint32_t start, end, row, end_row;
  uint32_t parent, child, next, previous;
  uint16_t kind, field;
  uint8_t named, extra, has_error;
} flat_node;

// Returns malloc'd nodes in document order from index 1, or NULL on a timeout.
flat_node *flat_parse(const void *language, const char *source, uint32_t length,
                      uint64_t timeout_micros, uint32_t *count);

uint32_t ts_language_symbol_count(const void *language);
uint32_t ts_language_field_count(const void *language);
const char *ts_language_symbol_name(const void *language, uint16_t symbol);
const char *ts_language_field_name_for_id(const void *language, uint16_t field);
