/* Designs for the JSON request in the first argument, and prints the answer. */
#include <stdio.h>

#include "mixwright.h"

int main(int argc, char **argv) {
    const char *request = argc > 1 ? argv[1] : "{\"concrete\": {\"class\": \"C30/37\"}}";
    MwEngine *engine;
    char *json;

    /* NULL is the sample plant; "{\"materials\": \"plant.toml\"}" would be your own. */
    MwStatus status = mw_engine_new(NULL, &engine, &json);
    if (status == MW_STATUS_OK) {
        status = mw_design(engine, request, &json);
    }
    puts(json);
    mw_string_free(json);
    mw_engine_free(engine);
    return (int)status;
}
