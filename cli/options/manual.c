/* The man page and the bash completion, from the tables of commands and options. */
#include "cli/options/manual.h"

#include <string.h>

#include "base/text.h"
#include "cli/options/command.h"

static void print_roff(const char *before, const char *text, const char *after) {
    printf("%s\\&", before);
    for (; *text; text++)
        fputs(*text == '-' ? "\\-" : *text == '\\' ? "\\e" : (char[]){*text, '\0'}, stdout);
    fputs(after, stdout);
}

static void print_option_entry(const option *spec) {
    fputs(".TP\n", stdout);
    if (spec->letter)
        print_roff("\\fB", spec->letter, "\\fR, ");
    print_roff("\\fB", spec->name, "\\fR");
    print_roff(" \\fI", option_value(spec).text, "\\fR\n");
    print_roff("", spec->help, "");
    if (spec->otherwise)
        print_roff(" (default ", spec->otherwise, ")");
    const char *joint = ".\nFor ";
    for (size_t i = 0; !(spec->groups & FOR_ANY) && command_at(i); i++) {
        if (spec->groups & command_at(i)->groups) {
            print_roff(joint, command_at(i)->name, "");
            joint = ", ";
        }
    }
    puts(".");
}

void print_man_page(void) {
    puts(".TH FIRN 1 \"\" \"Firn " FIRN_VERSION "\"\n.nh\n.ad l\n.SH NAME\nfirn \\- time the "
         "communication that a partitioned graph implies\n"
         ".SH SYNOPSIS\n[\\fBmpiexec \\-n\\fR \\fIP\\fR] \\fBfirn\\fR \\fICOMMAND\\fR "
         "[\\fIINPUT\\fR] [\\fIoptions\\fR]\n.SH DESCRIPTION");
    print_roff("", INPUT_HELP, "\nK, M and G are powers of 1024.\n.SH COMMANDS\n");
    for (size_t i = 0; command_at(i); i++) {
        print_roff(".TP\n\\fB", command_at(i)->name, "\\fR");
        print_roff("\\fI", command_at(i)->arguments, "\\fR\n");
        print_roff("", command_at(i)->summary, ".\n.br\n");
        print_roff("Example: ", command_at(i)->example, "\n");
    }
    puts(".SH OPTIONS");
    for (size_t i = 0; option_at(i); i++)
        print_option_entry(option_at(i));
    puts(".SH ENGINES");
    for (size_t i = 0; engine_at(i); i++)
        print_roff("", engine_at(i)->name, engine_at(i + 1) ? ",\n" : ".\n");
    puts(
        ".SH EXIT STATUS\n0 success; 1 bad input or a missing resource; 2 wrong usage; 3 wrong "
        "data received or computed;\n"
        "4 a regression found by compare; 128 plus the signal when interrupted.\n"
        ".SH SEE ALSO\nThe manual, in share/doc/firn under the prefix that Firn was installed in.");
}

/* An option that has no words to offer takes a file. */
static void print_values(const option *spec) {
    char words[600] = "";
    if (spec->kind == OPTION_CHOICE || spec->suggestions)
        text_append(words, sizeof words, "%s",
                    spec->suggestions ? spec->suggestions : option_value(spec).text);
    for (size_t i = 0; !strcmp(spec->name, "--engine") && engine_at(i); i++)
        text_append(words, sizeof words, " %s", engine_at(i)->name);
    for (char *bar = words; (bar = strchr(bar, '|'));)
        *bar = ' ';
    printf("    %s%s%s) words='%s' ;;\n", spec->name, spec->letter ? " | " : "",
           spec->letter ? spec->letter : "", words);
}

void print_completion(void) {
    puts("# bash completion for firn\n_firn() {\n    local current=${COMP_WORDS[COMP_CWORD]} "
         "words= listed=\n"
         "    [[ $current != *,* ]] || listed=${current%,*},\n    case ${COMP_WORDS[COMP_CWORD - "
         "1]} in");
    for (size_t i = 0; option_at(i); i++)
        if (option_at(i)->kind != OPTION_FLAG)
            print_values(option_at(i));
    printf("    *) if ((COMP_CWORD == 1)); then\n        words='--help --version");
    for (size_t i = 0; command_at(i); i++)
        printf(" %s", command_at(i)->name);
    puts("'\n    elif [[ $current == -* ]]; then\n        case ${COMP_WORDS[1]} in");
    for (size_t i = 0; command_at(i); i++) {
        printf("        %s) words='", command_at(i)->name);
        for (size_t k = 0; option_at(k); k++)
            if (option_at(k)->groups & command_at(i)->groups)
                printf("%s ", option_at(k)->name);
        puts("' ;;");
    }
    puts("        esac\n    fi ;;\n    esac\n    mapfile -t COMPREPLY < <(compgen -P \"$listed\" "
         "-W \"$words\" -- \"${current##*,}\")\n}\ncomplete -o default -F _firn firn");
}
