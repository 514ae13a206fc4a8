/* SST/macro finds an application through a C++ main. */
#define sstmac_app_name firn
#include <sstmac/skeleton.h>

extern "C" int firn_main(int argc, char **argv);

int main(int argc, char **argv) {
    return firn_main(argc, argv);
}
