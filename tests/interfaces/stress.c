/* Calls one engine from eight threads, with bad requests among the good, and prints the peak
 * memory in kB after the first tenth of the calls and after all of them. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "mixwright.h"

enum { THREADS = 8 };

static const struct {
    const char *request;
    MwStatus status;
    const char *part;
} CASES[] = {
    {"{\"id\": 1, \"concrete\": {\"class\": \"C25/30\"}}", MW_STATUS_OK, "\"optimal\""},
    {"concrete = { class = 'C30/37', exposure = 'XC4' }", MW_STATUS_OK, "\"optimal\""},
    {"{\"concrete\": {\"class\": \"C20/25\", \"age\": 900}}", MW_STATUS_NO_RECIPE, "domain.age"},
    {"{\"id\": 4, \"concrete\": {\"class\": \"C30\"}}", MW_STATUS_BAD_INPUT, "\"id\":4"},
    {"{\"concrete\": ", MW_STATUS_BAD_INPUT, "\"syntax\""},
    {"{\"name\": \"\xff\"}", MW_STATUS_BAD_INPUT, "UTF-8"},
    {"{\"model\": \"missing.json\", \"concrete\": {\"class\": \"M20\"}}", MW_STATUS_BAD_INPUT, "\"io\""},
    {NULL, MW_STATUS_BAD_INPUT, "NULL"},
};

static MwEngine *engine;

static void *work(void *calls) {
    for (long call = 0; call < *(long *)calls; call++) {
        size_t which = call % (sizeof CASES / sizeof *CASES);
        char *json;
        MwStatus status = mw_design(engine, CASES[which].request, &json);
        assert(status == CASES[which].status && strstr(json, CASES[which].part));
        mw_string_free(json);
        if (call % 64 < 8) {
            size_t length;
            status = mw_render(engine, CASES[which].request, "odoo", &json, &length);
            assert(status == CASES[which].status && strlen(json) == length);
            assert(strstr(json, status == MW_STATUS_OK ? "product_tmpl_id" : "\"error\""));
            mw_content_free(json, length);
        }
    }
    return NULL;
}

static long peak_after(long calls) {
    pthread_t threads[THREADS];
    long each = calls / THREADS;
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, &each);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv) {
    char *error;
    assert(argc == 2 && strlen(mw_version()) > 0);
    assert(mw_engine_new("brief = 3", &engine, &error) == MW_STATUS_BAD_INPUT && !engine && strstr(error, "brief"));
    mw_string_free(error);
    assert(mw_engine_new(NULL, NULL, NULL) == MW_STATUS_BAD_INPUT && mw_design(NULL, "", NULL) == MW_STATUS_BAD_INPUT);
    assert(mw_engine_new("brief = true", &engine, &error) == MW_STATUS_OK && !error);
    assert(mw_check(engine, "concrete.class = 'M40'\nrecipe = { cem_i = 300, water = 180, sand = 1850 }", NULL) == MW_STATUS_NO_RECIPE);

    long calls = atol(argv[1]), early = peak_after(calls / 10);
    printf("%ld %ld\n", early, peak_after(calls - calls / 10));
    mw_engine_free(engine);
    return 0;
}
