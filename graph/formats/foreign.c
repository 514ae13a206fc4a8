/* A format is known by a signature at its start, by one in its first lines, or by a test. */
#include "graph/formats/foreign.h"

#include <string.h>

#include "base/text.h"
#include "io/codec.h"
#include "io/fields.h"

#define TO_MATRIX_MARKET "and save the matrix with scipy.io.mmwrite"
#define THROUGH_NETWORKX(reader)                                                       \
    "convert it with NetworkX: write_edgelist(convert_node_labels_to_integers(" reader \
    "(FILE)), OUT, data=False)"

typedef struct foreign_format {
    const char *sentence;
    const char *suffixes, *binary_suffixes; /* the latter count only for a file that is no text */
    const char *magic;
    size_t magic_bytes;
    const char *opening; /* of the first line that is no comment, in any case */
    const char *tag;     /* in a file that begins as XML or JSON does */
    bool (*test)(text_block head);
} foreign_format;

static bool next_words(text_block *head, field *words, int capacity, int *count) {
    row line;
    return next_row(head, SEPARATOR_BLANK, &line) && (*count = row_split(line, words, capacity));
}

/* Its third line has a type such as RUA or psa, and then the sizes. */
static bool is_harwell_boeing(text_block head) {
    field words[4];
    int count = 0;
    skip_rows(&head, 2);
    if (!next_words(&head, words, 4, &count) || count < 4 || words[0].length != 3 ||
        !field_is_numeric(words[1]))
        return false;
    return next_words(&head, words, 1, &count) && words[0].text[0] == '(';
}

/* A version, two counts, then a base and three flags. */
static bool is_scotch(text_block head) {
    field words[2];
    int count = 0;
    return next_words(&head, words, 2, &count) && count == 1 && field_is(words[0], "0") &&
           next_words(&head, words, 2, &count) && count == 2 &&
           next_words(&head, words, 2, &count) && count == 2 && words[0].length == 1 &&
           words[1].length == 3 && strspn(words[1].text, "01") == 3;
}

/* A table's title may begin with the first word too. */
static bool is_matlab(text_block head) {
    field words[3];
    return next_words(&head, words, 3, &(int){0}) && field_is(words[0], "MATLAB") &&
           text_equals(words[2].text, LESSER(words[2].length, 8), "MAT-file");
}

static bool is_gml(text_block head) {
    field words[2];
    for (int count = 0, lines = 0; lines < 4 && next_words(&head, words, 2, &count); lines++)
        if (field_is(words[0], "graph") &&
            (field_is(words[1], "[") ||
             (count == 1 && next_words(&head, words, 1, &count) && field_is(words[0], "["))))
            return true;
    return false;
}

static bool is_graphviz(text_block head) {
    row line;
    field word;
    return next_data_row(&head, SEPARATOR_BLANK, &line) && row_split(line, &word, 1) &&
           text_is_listed(word.text, word.length, "graph digraph strict") &&
           memchr(line.at, '{', (size_t)(line.end - line.at));
}

#define MAGIC(bytes) .magic = (bytes), .magic_bytes = sizeof(bytes) - 1

static const foreign_format formats[] = {
    {"is a Git LFS pointer, and not the file itself; fetch that with 'git lfs pull'",
     .opening = "version https://git-lfs"},
    {"holds only traffic, in a pattern; give --input-format pattern", .opening = "firn-pattern"},
    {"holds only traffic, from Open MPI's monitoring; give --input-format traffic",
     MAGIC(MONITORING_OPENING)},
    {"is GraphML; " THROUGH_NETWORKX("read_graphml"), "graphml", .tag = "<graphml"},
    {"is GEXF; " THROUGH_NETWORKX("read_gexf"), "gexf", .tag = "<gexf"},
    {"is GML; convert it with NetworkX: write_edgelist(read_gml(FILE, label='id'), OUT, "
     "data=False)",
     "gml", .test = is_gml},
    {"is a Pajek network; " THROUGH_NETWORKX("read_pajek"), "paj", .opening = "*vertices"},
    {"is a Pajek network; " THROUGH_NETWORKX("read_pajek"), .opening = "*network"},
    {"is a Graphviz drawing; " THROUGH_NETWORKX("nx_pydot.read_dot"), "dot gv",
     .test = is_graphviz},
    {"is in graph6 or sparse6; " THROUGH_NETWORKX("read_graph6"), "g6 s6", .opening = ">>graph6"},
    {"is JSON; load it in Python, and save one edge a line", "json", .tag = "\"nodes\""},
    {"is a web page, and not the download itself; fetch the file's own link",
     .tag = "<!DOCTYPE html"},
    {"is a MATLAB file; download its Matrix Market form, or open it with "
     "scipy.io.loadmat " TO_MATRIX_MARKET,
     .binary_suffixes = "mat", .test = is_matlab},
    {"is a NumPy file; open it with numpy.load or scipy.sparse.load_npz, " TO_MATRIX_MARKET,
     .binary_suffixes = "npy npz", MAGIC("\x93NUMPY")},
    {"is an HDF5 file; open it with h5py, " TO_MATRIX_MARKET, .binary_suffixes = "h5 hdf5",
     MAGIC("\x89HDF")},
    {"is a Parquet table; open it with pandas.read_parquet, and save it as CSV",
     .binary_suffixes = "parquet", MAGIC("PAR1")},
    {"is a pickle; open it in Python, and save one edge a line",
     .binary_suffixes = "pkl pickle gpickle"},
    {"is a spreadsheet; save it as CSV", .binary_suffixes = "xls xlsx ods",
     MAGIC("\xd0\xcf\x11\xe0"), .tag = "/content-types"},
    {"is a Harwell-Boeing or Rutherford-Boeing matrix; download its Matrix Market form, or open it "
     "with scipy.io.hb_read " TO_MATRIX_MARKET,
     "rb hb rua rsa psa pua", .test = is_harwell_boeing},
    {"is a PETSc binary matrix; write it with -mat_view :OUT.mtx:ascii_matrixmarket",
     MAGIC("\0\x12\x7b\x50")},
    {"is a Scotch graph; convert it with 'gcv -is -oc FILE OUT.graph'", "grf", .test = is_scotch},
    {"is a Ligra adjacency graph; use the edge list that it was made from",
     .opening = "AdjacencyGraph"},
    {"is a Ligra adjacency graph; use the edge list that it was made from",
     .opening = "WeightedAdjacencyGraph"},
    {"is a Galois binary graph; convert it with 'graph-convert --gr2mtx'",
     .binary_suffixes = "sgr tgr csgr", MAGIC("\1\0\0\0\0\0\0\0")},
    {"is a ParHIP binary graph; use the METIS file that it was made from",
     .binary_suffixes = "bgf parhip", MAGIC("\3\0\0\0\0\0\0\0")},
    {"is a GAP binary graph; convert it with GAP's 'converter -f FILE -e OUT.el'",
     .binary_suffixes = "sg wsg"},
    {"is a Gmsh mesh; export its elements as a METIS mesh, and run m2gmetis on that", "msh",
     .opening = "$MeshFormat"},
    {"is a VTK mesh; export its elements as a METIS mesh, and run m2gmetis on that", "vtk vtu",
     MAGIC("# vtk DataFile")},
    {"is a mesh; make its graph with METIS's 'm2gmetis -gtype=nodal FILE OUT.graph'", "mesh ele"},
    {"is a hypergraph, whose nets may join many vertices; save each pair as a line of an edge list",
     "hgr"},
    {"is an adjacency list; "
     "convert it with NetworkX: write_edgelist(read_adjlist(FILE), OUT, data=False)",
     "adjlist"},
    {"holds lz4 data; unpack it with 'lz4 -d'", MAGIC("\x04\x22\x4d\x18")},
    {"holds compress's data; unpack it with 'gzip -d'", MAGIC("\x1f\x9d")},
    {"is a 7-Zip archive; unpack it with '7z x'", MAGIC("7z\xbc\xaf")},
    {"is a RAR archive; unpack it with 'unrar x'", MAGIC("Rar!\x1a")},
};

static bool opens_with(text_block head, const char *opening) {
    row line;
    return next_data_row(&head, SEPARATOR_BLANK, &line) &&
           text_equals(line.at, LESSER(strlen(opening), (size_t)(line.end - line.at)), opening);
}

const char *foreign_by_content(const char *first, size_t bytes) {
    char text[FOREIGN_HEAD_BYTES + 1 + BLOCK_PADDING] = "";
    bytes = LESSER(bytes, (size_t)FOREIGN_HEAD_BYTES);
    memcpy(text, first, bytes);
    const char *start = text + strspn(text, "\xef\xbb\xbf \r\n");
    text_block head = {start, text + end_last_line(text, bytes)};
    for (const foreign_format *f = formats; f < formats + COUNT_OF(formats); f++)
        if ((f->magic && bytes >= f->magic_bytes && !memcmp(text, f->magic, f->magic_bytes)) ||
            (f->opening && opens_with(head, f->opening)) || (f->test && f->test(head)) ||
            (f->tag && (*start == '<' || *start == '{') && strcasestr(start, f->tag)))
            return f->sentence;
    return NULL;
}

const char *foreign_by_name(const char *name, bool is_text) {
    for (const foreign_format *f = formats; f < formats + COUNT_OF(formats); f++) {
        const char *suffixes = f->suffixes || is_text ? f->suffixes : f->binary_suffixes;
        if (suffixes && codec_has_inner_suffix(name, suffixes))
            return f->sentence;
    }
    return NULL;
}
