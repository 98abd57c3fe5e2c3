/* Writing users' text and quantities. */
#ifndef TOOLS_TEXT_H
#define TOOLS_TEXT_H

#include <stdio.h>

enum syntax { PLAIN, JSON, XML };

/* Writes any bytes so that they are only text in that syntax. What the locale cannot print becomes
 * \xNN, or in JSON a \u escape. */
void write_text(FILE *stream, const char *text, enum syntax syntax);

/* Prints "crosstide-replay: " and the message, as plain text, on the standard error stream. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returned by value, for use within one expression: `format_bytes(n).text`. */
struct label {
  char text[32];
};

struct label format_count(double count);
struct label format_bytes(double bytes);
struct label format_seconds(double seconds);

#endif
