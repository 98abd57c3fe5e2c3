/* Splits a text file into words and numbers, and keeps the line of the first error. */
#include "scanner.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "progress.h"

enum { PROGRESS_BYTES = 1 << 20 };

void scanner_record(struct scanner *scanner, int64_t line, const char *format, ...) {
  if (scanner->cause[0]) return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(scanner->cause, sizeof scanner->cause, format, arguments);
  va_end(arguments);
  scanner->fault_line = line;
}

static bool refuse_zero_byte(struct scanner *scanner, int64_t line) {
  return scanner_fail(scanner, line,
                      "holds a zero byte, so it is damaged, or UTF-16 text, or binary in a format "
                      "that is not known");
}

static int peek_byte(struct scanner *scanner) {
  if (scanner->head_used < scanner->head_size)
    return (unsigned char)scanner->head[scanner->head_used];
  return ungetc(getc_unlocked(scanner->stream), scanner->stream);
}

static int take_byte(struct scanner *scanner) {
  if (scanner->head_used < scanner->head_size)
    return (unsigned char)scanner->head[scanner->head_used++];
  return getc_unlocked(scanner->stream);
}

static void advance(struct scanner *scanner) {
  scanner->line += scanner->next == '\n';
  int next = take_byte(scanner);
  if (next == '\r') {
    if (peek_byte(scanner) == '\n') take_byte(scanner);
    next = '\n';
  }
  if (next == '\0') refuse_zero_byte(scanner, scanner->line);
  if (next == EOF && ferror(scanner->stream)) scanner_record(scanner, 0, "%s", strerror(errno));
  scanner->next = next == '\0' ? EOF : next;
  if (++scanner->bytes % PROGRESS_BYTES == 0)
    progress_show("reading", scanner->bytes, scanner->size);
}

bool scanner_open(struct scanner *scanner, const char *path, FILE *stream) {
  *scanner = (struct scanner){.path = path, .stream = stream, .line = 1, .word_line = 1};
  if (!stream) return scanner_fail(scanner, 0, "%s", strerror(errno));
  struct stat status;
  if (fileno(stream) >= 0 && fstat(fileno(stream), &status) == 0) scanner->size = status.st_size;
  scanner->head_size = fread(scanner->head, 1, HEAD_SIZE, stream);
  if (ferror(stream)) return scanner_fail(scanner, 0, "%s", strerror(errno));
  scanner->format = binary_format_of(scanner->head, scanner->head_size);
  if (scanner->format) {
    scanner->next = EOF;
    return scanner->format->is_netcdf ||
           scanner_fail(scanner, 0, "is %s: %s", scanner->format->name, scanner->format->advice);
  }
  if (strncmp(scanner->head, "\xef\xbb\xbf", 3) == 0) scanner->head_used = 3; /* from Windows */
  if (memchr(scanner->head, 0, scanner->head_size)) return refuse_zero_byte(scanner, 0);
  advance(scanner);
  return true;
}

char *scanner_read_all(struct scanner *scanner, size_t padding, size_t *size) {
  size_t capacity = (size_t)scanner->size + HEAD_SIZE + 1;
  char *bytes = allocate_zeroed((int64_t)(capacity + padding), 1);
  memcpy(bytes, scanner->head, *size = scanner->head_size);
  while ((*size += fread(bytes + *size, 1, capacity - *size, scanner->stream)) == capacity) {
    capacity *= 2;
    bytes = reallocate(bytes, (int64_t)(capacity + padding), 1);
  }
  memset(bytes + *size, 0, padding);
  if (!ferror(scanner->stream)) return bytes;
  scanner_record(scanner, 0, "%s", strerror(errno));
  free(bytes);
  return NULL;
}

void scanner_close(struct scanner *scanner) {
  if (scanner->stream) fclose(scanner->stream);
  scanner->stream = NULL;
}

static bool is_blank(int c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
static bool is_line_end(int c) { return c == '\n' || c == EOF; }

bool scanner_at_line_end(struct scanner *scanner) {
  while (is_blank(scanner->next)) advance(scanner);
  return is_line_end(scanner->next);
}

void scanner_skip_line(struct scanner *scanner) {
  while (!is_line_end(scanner->next)) advance(scanner);
  if (scanner->next != EOF) advance(scanner);
}

bool scanner_find_word(struct scanner *scanner, bool comments) {
  while (scanner_at_line_end(scanner) || (comments && scanner->next == '%')) {
    if (scanner->next == EOF) return false;
    scanner_skip_line(scanner);
  }
  return true;
}

static bool read_word(struct scanner *scanner, const char *what) {
  if (scanner_at_line_end(scanner)) {
    const bool ended = scanner->next == EOF;
    return scanner_fail(scanner, ended ? scanner->word_line : scanner->line,
                        "the %s ends before %s", ended ? "file" : "line", what);
  }
  int length = 0;
  for (; !is_blank(scanner->next) && !is_line_end(scanner->next) && length < WORD_SIZE - 1;
       advance(scanner))
    scanner->word[length++] = (char)scanner->next;
  scanner->word[length] = '\0';
  scanner->word_line = scanner->line;
  if (length < WORD_SIZE - 1) return true;
  return scanner_fail(scanner, scanner->line, "expected %s, but found '%s...'", what,
                      scanner->word);
}

bool scanner_keyword(struct scanner *scanner, const char *keyword) {
  char quoted[WORD_SIZE];
  snprintf(quoted, sizeof quoted, "'%s'", keyword);
  if (!read_word(scanner, quoted)) return false;
  return strcmp(scanner->word, keyword) == 0 ||
         scanner_fail(scanner, scanner->line, "expected %s, but found '%s'", quoted, scanner->word);
}

bool scanner_integer(struct scanner *scanner, const char *what, int64_t low, int64_t high,
                     int64_t *value) {
  if (!read_word(scanner, what)) return false;
  char *end;
  errno = 0;
  *value = strtoll(scanner->word, &end, 10);
  if (*end)
    return scanner_fail(scanner, scanner->line, "expected a whole number for %s, but found '%s'",
                        what, scanner->word);
  if (!errno && *value >= low && *value <= high) return true;
  return scanner_fail(scanner, scanner->line, "%s is %s, which is outside %" PRId64 " to %" PRId64,
                      what, scanner->word, low, high);
}

bool scanner_end_line(struct scanner *scanner, const char *after) {
  if (scanner_at_line_end(scanner)) return true;
  return read_word(scanner, "the end of the line") &&
         scanner_fail(scanner, scanner->line, "found '%s' after %s, where the line should end",
                      scanner->word, after);
}
