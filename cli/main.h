/* The program. SST/macro has its own use for the name `main`, and calls this from its port. */
#pragma once

int cli_main(int argc, char **argv);
