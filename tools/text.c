/* Escapes text for the terminal, JSON and XML, and formats counts, sizes and times. */
#include "text.h"

#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "progress.h"

enum { REPLACEMENT = 0xfffd, LAST_SHORT_CODE = 0xffff };

void write_text(FILE *stream, const char *text, enum syntax syntax) {
  for (size_t left = strlen(text), length; left > 0; text += length, left -= length) {
    wchar_t code;
    length = mbrtowc(&code, text, left, &(mbstate_t){0});
    const bool valid = length <= left;
    if (!valid) length = 1;
    if (!valid || !iswprint((wint_t)code)) {
      if (syntax == JSON)
        fprintf(stream, "\\u%04x", valid && code <= LAST_SHORT_CODE ? (unsigned)code : REPLACEMENT);
      for (size_t i = 0; syntax != JSON && i < length; i++)
        fprintf(stream, "\\x%02x", (unsigned char)text[i]);
    } else if (syntax == XML && wcschr(L"<>&\"'", code)) {
      fprintf(stream, "&#%d;", (int)code);
    } else {
      if (syntax == JSON && wcschr(L"\"\\", code)) fputc('\\', stream);
      fwrite(text, 1, length, stream);
    }
  }
}

void complain(const char *format, ...) {
  char message[2 * PATH_MAX];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  progress_clear();
  fputs("crosstide-replay: ", stderr);
  write_text(stderr, message, PLAIN);
  fputc('\n', stderr);
}

struct label format_count(double count) {
  struct label label = {""};
  char digits[24];
  snprintf(digits, sizeof digits, "%.0f", count);
  for (size_t length = strlen(digits), i = 0, out = 0; i < length; i++) {
    if (i > 0 && (length - i) % 3 == 0) label.text[out++] = ',';
    label.text[out++] = digits[i];
  }
  return label;
}

/* Three digits, in the smallest of the units that allows it. */
static struct label format_scaled(double value, const char *const *units) {
  for (; value >= 999.5 && units[1]; units++) value /= 1000;
  struct label label;
  snprintf(label.text, sizeof label.text, value < 999.5 ? "%.3g %s" : "%.0f %s", value, *units);
  return label;
}

struct label format_bytes(double bytes) {
  return format_scaled(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}

struct label format_seconds(double seconds) {
  return format_scaled(1e6 * seconds, (const char *const[]){"us", "ms", "s", NULL});
}
