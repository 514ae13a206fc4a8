/* Firn starts in cli/main.c. */
#include "cli/main.h"

int main(int argc, char **argv) {
    return cli_main(argc, argv);
}
