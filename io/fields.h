/* Lines and fields as people and spreadsheets write them. Every text format reads through this. */
#pragma once

#include <stddef.h>

#include "base/compiler.h"
#include "io/text_block.h"

/* Stands for any run of spaces and tabs. Every other separator is a single character, so two in a
 * row make an empty field. */
#define SEPARATOR_BLANK ' '

/* The unread part of one line, without the line end. */
typedef struct row {
    const char *at, *end;
    char separator;
} row;

/* Without its quotes or the blanks round it. */
typedef struct field {
    const char *text;
    size_t length;
} field;

/* For printf's "%.*s": enough of a field to recognise it. */
#define FIELD_TEXT(f) (int)LESSER((f).length, 40), (f).text

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* The start of the line after the one that holds `from`, or `end`. A line ends with LF, CRLF or
 * CR. */
size_t next_line_start(const char *text, size_t from, size_t end);
/* The length of the complete lines at the start of these bytes. */
size_t whole_lines_bytes(const char *text, size_t bytes);
/* Appends a line end if there is none, and returns the new length. */
size_t end_last_line(char *text, size_t bytes);

/* Notes the fault, and returns false. */
bool block_fault(text_block *block, const char *format, ...) PRINTF_LIKE(2);

bool next_row(text_block *block, char separator, row *line);
void skip_rows(text_block *block, int64_t count);
/* Passes over blank rows and comments. */
bool next_data_row(text_block *block, char separator, row *line);

bool row_is_blank(row line);
bool row_is_comment(row line);
char row_guess_separator(row line);
bool row_next(row *line, field *next);
/* Keeps the first `capacity` fields, and returns how many there are, less empty ones at the end. */
int row_split(row line, field *fields, int capacity);
/* The same count, with the empty ones. */
int row_count_cells(row line);
/* Like row_split, but for a header: blanks, commas, semicolons, bars and double quotes all separate
 * words. */
int row_split_words(row line, field *fields, int capacity);
uint64_t row_hash(row line);

/* Whether it is the word, in any case. */
bool field_is(field f, const char *word);
/* Whether it is meant as a number, valid or not. */
bool field_is_numeric(field f);

/* A whole number from 0 to 2^63 - 1, or else -1. */
int64_t field_whole_number(field f);

/* These return false after noting a fault in the block. An integer is from 0 to 2^63 - 1, and may
 * be written 12.0. */
bool field_to_integer(text_block *block, field f, const char *what, uint64_t *value);
bool field_to_count(text_block *block, field f, const char *what, int64_t *value);
/* A vertex counted from 1, turned into one counted from 0. */
bool field_to_vertex(text_block *block, field f, int64_t vertices, uint64_t *vertex);
bool field_to_weight(text_block *block, field f, decimal_mark mark, double *weight);

/* Guesses the decimal mark from the separator and the first rows of `weight_column`, or of all
 * columns if that is -1. */
decimal_mark fields_guess_decimal(text_block head, char separator, int weight_column);
