"""Reads and writes pattern files, from their description in the manual."""


def read_pattern(path):
    """The words' values, with `loads` and `flows` as lists of rows."""
    lines = iter(line.split() for line in path.read_text().splitlines() if not line.startswith("#"))
    found = {}
    for word, *value in lines:
        if word in ("loads", "flows"):
            found[word] = [tuple(map(int, next(lines))) for _ in range(int(value[0]))]
        else:
            found[word] = value[0] if value else None
    assert found["firn-pattern"] == "1" and "end" in found
    return found


def write_pattern(path, ranks, flows):
    """`flows` has rows of source, target, messages and size."""
    rows = "".join(" ".join(map(str, row)) + "\n" for row in flows)
    path.write_text(
        f"firn-pattern 1\nkind application\nranks {ranks}\nflows {len(flows)}\n{rows}end\n"
    )
    return path


UNEVEN = [
    (0, 1, 3, 5),
    (0, 1, 2, 70_000),
    (0, 1, 1, 0),
    (1, 0, 4, 64),
    (1, 2, 300, 1),
    (1, 2, 300, 9),
    (2, 0, 1, 1_200_000),
]


def totals(flows):
    return sum(count for _, _, count, _ in flows), sum(count * size for _, _, count, size in flows)
