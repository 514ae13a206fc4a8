/* SST/macro finds an application through a C++ main. */
#define sstmac_app_name firn
#include <sstmac/skeleton.h>

extern "C" int cli_main(int argc, char **argv);

int main(int argc, char **argv) {
    return cli_main(argc, argv);
}
