/* The frame of the page: the conclusion, what all runs show together, and then single runs. */
#include "report/html/page.h"

#include <string.h>

#include "report/conclusion.h"
#include "report/html/parts.h"
#include "report/html/svg.h"

enum { MOST_DETAILED_RUNS = 12 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
    "content=\"width=device-width\">\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
    "'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<title>Firn report</title><style>\n"
    "body{font:15px/1.45 "
    "system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:1180px;margin:24px "
    "auto;padding:0 16px}\n"
    "h1{font-size:24px}h2{font-size:19px;margin:32px 0 10px;border-bottom:1px solid "
    "#ccc;overflow-wrap:anywhere}\n"
    "figure,.stack{display:inline-block;vertical-align:top;max-width:100%}figure{margin:0 12px "
    "12px 0;position:relative}\n"
    ".stack figure{display:block}figure>svg{max-width:100%;height:auto;border:1px solid #e4e4e4}\n"
    "figure button{display:block;margin-left:auto;font-size:12px}\n"
    "table{border-collapse:collapse;font-size:13px;margin:8px "
    "0}th,td{text-align:left;vertical-align:top;padding:2px 14px 2px 0}\n"
    "tr{border-bottom:1px solid #eee}.n{text-align:right;white-space:nowrap}.facts "
    "td{overflow-wrap:anywhere}\n"
    "details{overflow-x:auto;margin:6px 0}details td{white-space:nowrap}.facts "
    "td{white-space:normal}summary{cursor:pointer}.note{color:#555;font-size:13px}\n"
    ".conclusion{font-size:18px;max-width:880px;border-left:4px solid #0072b2;padding-left:14px}\n"
    ".facts{display:inline-table;vertical-align:top;margin-right:28px;max-width:540px}caption{text-"
    "align:left;font-weight:bold}\n"
    ".facts th{font-weight:normal;color:#555;overflow-wrap:anywhere;min-width:130px}\n"
    ".warning{border-left:4px solid #d55e00;padding-left:10px}@media "
    "print{button{display:none!important}}\n"
    "</style>\n<h1>Firn report</h1>\n";

static const char tail[] =
    "<script>\n"
    "for (const button of document.querySelectorAll('figure button')) button.onclick = () => {\n"
    "  const chart = button.previousElementSibling, link = document.createElement('a');\n"
    "  link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(chart)], "
    "{type: 'image/svg+xml'}));\n"
    "  link.download = chart.querySelector('title').textContent.replace(/\\W+/g, '-') + '.svg';\n"
    "  link.click();\n"
    "};\n"
    "</script></html>\n";

static void write_origin(FILE *out, const saved_run *run, const run_identity *from) {
    const value *facts = value_find(run->root, "run"), *graph = value_find(run->root, "graph");
    const char *input = value_text(graph ? graph : value_find(run->root, "pattern"), "input");
    html_element(out, "p", "%s%s%d rank%s%s %s; %s", input, *input ? " on " : "", from->ranks,
                 plural(from->ranks), from->predicted ? ", predicted for a" : " with",
                 from->predicted ? value_text(value_find(run->root, "network"), "topology")
                                 : value_text(facts, "mpi"),
                 value_text(facts, "started"));
    if (*value_text(run->root, "stopped"))
        html_element(out, "p class=note", "%s", value_text(run->root, "stopped"));
}

static bool has_straggler(const saved_run *run) {
    return value_find(value_find(run->root, "straggler"), "kind");
}

static void write_warnings(FILE *out, const saved_runs *runs) {
    const char *const causes[] = {
        "incomplete, so only the cases that finished are shown",
        "more ranks than cores, so the times measure the scheduler more than the MPI",
        "a rank, a node or a link was slow"};
    for (size_t cause = 0; cause < COUNT_OF(causes); cause++) {
        const char *first = NULL;
        int count = 0;
        for (const saved_run *run = runs->runs; run < runs->runs + runs->count; run++) {
            const bool applies[] = {value_real(run->root, "complete", 0) <= 0,
                                    value_real(value_find(run->root, "run"), "oversubscribed", 0) >
                                        0,
                                    has_straggler(run)};
            first = applies[cause] && !count++ ? run->name : first;
        }
        if (count > 1)
            html_element(out, "p class=warning", "%s and %d more: %s.", first, count - 1,
                         causes[cause]);
        else if (count)
            html_element(out, "p class=warning", "%s: %s.", first, causes[cause]);
    }
}

/* The first launch stands for its configuration. That which a warning calls slow is shown too. */
static void write_runs(FILE *out, const pool *p) {
    const run_identity *shown[MOST_DETAILED_RUNS];
    int count = 0, slow = 0;
    while (slow < p->runs->count && !has_straggler(&p->runs->runs[slow]))
        slow++;
    for (int i = 0; i < p->runs->count && count < MOST_DETAILED_RUNS; i++) {
        const saved_run *run = &p->runs->runs[i];
        const run_identity *from = &p->identities[i];
        int known = 0;
        while (known < count && (shown[known]->ranks != from->ranks ||
                                 strcmp(shown[known]->label, from->label) != 0))
            known++;
        if (known < count && i != slow)
            continue;
        shown[count++] = from;
        fputs(run->configuration ? "<details><summary>" : "<h2>", out);
        html_element(out, "span", "%s%s%s", run->name,
                     run->configuration && from->label[0] ? ": " : "",
                     run->configuration ? from->label : "");
        fputs(run->configuration ? "</summary>" : "</h2>", out);
        write_origin(out, run, from);
        html_write_diagnosis(out, run->root);
        html_write_prediction(out, run);
        html_write_heat_map(out, value_find(run->root, "process_graph"));
        html_write_ranks(out, run->root);
        html_write_figures(out, run->root);
        fputs(run->configuration ? "</details>" : "", out);
    }
    if (count < p->runs->count)
        html_element(out, "p class=note",
                     "Shown in detail: %d of the %d runs. 'firn report' on any one file shows it.",
                     count, p->runs->count);
}

void html_write_pool(context *ctx, FILE *out, const pool *p) {
    fputs(head, out);
    if (p->count)
        html_element(out, "p class=conclusion", "%s", conclude(p).text);
    write_warnings(out, p->runs);
    if (!ctx->failure.status) {
        html_write_configurations(ctx, out, p);
        html_write_scaling(ctx, out, p);
        html_write_accuracy(out, p);
        html_write_timings(ctx, out, p);
        write_runs(out, p);
    }
    fputs(tail, out);
}

void html_write_page(context *ctx, FILE *out, const saved_runs *runs) {
    pool p = pool_open(ctx, runs);
    html_write_pool(ctx, out, &p);
    pool_free(&p);
}
