/* RFC 8259. Bytes that are not UTF-8, as a file name may have, become U+FFFD. */
#include "base/text.h"
#include "report/writers.h"

static void write_text(FILE *out, const char *text) {
    fputc('"', out);
    for (int length = 0; *text; text += GREATER(length, 1)) {
        length = text_character_bytes(text);
        if (!length)
            fputs("\\ufffd", out);
        else if (*text == '"' || *text == '\\')
            fprintf(out, "\\%c", *text);
        else if ((unsigned char)*text < ' ')
            fprintf(out, "\\u%04x", *text);
        else
            fwrite(text, 1, (size_t)length, out);
    }
    fputc('"', out);
}

// NOLINTBEGIN(misc-no-recursion): the tree is a few levels deep
void json_write_member(FILE *out, const value *v, int depth, bool first) {
    if (depth <= 2)
        fprintf(out, "%s\n%*s", first ? "" : ",", 2 * depth, "");
    else if (!first)
        fputs(", ", out);
    if (v->key) {
        write_text(out, v->key);
        fputs(": ", out);
    }
    json_write(out, v, depth);
}

void json_write(FILE *out, const value *v, int depth) {
    if (v->kind == VALUE_NULL) {
        fputs("null", out);
    } else if (v->kind == VALUE_BOOL) {
        fputs(v->integer ? "true" : "false", out);
    } else if (v->kind == VALUE_INTEGER) {
        fprintf(out, "%lld", (long long)v->integer);
    } else if (v->kind == VALUE_REAL && v->integer) {
        fputs(text_real(v->real).text, out);
    } else if (v->kind == VALUE_REAL) {
        fprintf(out, "%.9g", v->real);
    } else if (v->kind == VALUE_TEXT) {
        write_text(out, v->text);
    } else {
        fputc(v->kind == VALUE_LIST ? '[' : '{', out);
        for (const value *member = v->first; member; member = member->next)
            json_write_member(out, member, depth + 1, member == v->first);
        if (depth < 2 && v->first)
            fprintf(out, "\n%*s", 2 * depth, "");
        fputc(v->kind == VALUE_LIST ? ']' : '}', out);
    }
}
// NOLINTEND(misc-no-recursion)

void json_write_opening(FILE *out, const value *root, const value *list) {
    fputc('{', out);
    for (const value *member = root->first; member != list; member = member->next)
        json_write_member(out, member, 1, member == root->first);
    fprintf(out, ",\n  \"%s\": [", list->key);
}
