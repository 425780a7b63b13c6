/* The file that LAYERS_TRACE_LOG names. traces.py reads it, and lists the kinds of line. */
#ifndef LAYERS_LOG_H
#define LAYERS_LOG_H

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int log_file = -1;

static int open_log(void) {
  const char *path = getenv("LAYERS_TRACE_LOG");
  if (path) log_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  return log_file >= 0;
}

/* One write a line keeps the lines of several threads apart. */
__attribute__((format(printf, 1, 2))) static void write_line(const char *format, ...) {
  char line[200];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(line, sizeof line - 1, format, arguments);
  va_end(arguments);
  line[length++] = '\n';
  if (write(log_file, line, length) != length) abort(); /* A short log would be false evidence. */
}

#endif
